// The program's signal handlers must not run while the runtime has its memory in
// between states, since they may read it, or leave by `longjmp`.
#ifndef SPECC_RUNTIME_PLATFORM_SIGNALS_H
#define SPECC_RUNTIME_PLATFORM_SIGNALS_H

#include "platform/System.h"

#include <csignal>
#include <cstdint>

namespace specc {

/// Those for faults included.
bool programHandlesSignals();
bool programHandlesFaults();
/// The instruction that a handler with this context has interrupted.
inline uintptr_t interruptedAt(void *Context) {
  return static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
}

class BlockedSignals {
public:
  static BlockedSignals all();
  /// Only those with handlers. The others still end the program at once.
  /// Asking which they are costs a system call for each signal, so an answer of at
  /// most that age may be used again.
  static BlockedSignals handled(Seconds Age = 0);
  BlockedSignals(const BlockedSignals &) = delete;
  BlockedSignals &operator=(const BlockedSignals &) = delete;
  ~BlockedSignals();

  /// Whether a handler is waiting to run.
  bool anyPending() const;

private:
  explicit BlockedSignals(const sigset_t &Wanted);

  sigset_t Blocked;
  sigset_t Before{};
};

} // namespace specc

#endif
