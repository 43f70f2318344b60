// The program's `errno` and floating-point environment, set aside while the
// runtime's own code runs in its thread.
#ifndef SPECC_RUNTIME_PLATFORM_PROGRAMSTATE_H
#define SPECC_RUNTIME_PLATFORM_PROGRAMSTATE_H

#include "platform/FloatState.h"
#include "specc/abi.h"

#include <cerrno>

namespace specc {

class ProgramState {
public:
  void save() {
    Errno = errno;
    Modes = FloatModes::current();
    Flags = raisedFloatFlags();
    useRuntimeModes();
  }

  /// `fetestexcept` looks at both units' flags, so they can all go in one.
  void restore() const {
    _mm_setcsr(Modes.Sse | Flags);
    errno = Errno;
  }

  /// Runs the program's code, with its own state in force.
  int run(specc_task *Code, char *Frame, unsigned long Count) {
    InRuntime = false;
    restore();
    int Exit = Code(Frame, Count);
    save();
    InRuntime = true;
    return Exit;
  }

  /// The runtime does no arithmetic in the x87 unit.
  static void useRuntimeModes() { _mm_setcsr(FloatModes::standard().Sse); }

  FloatModes modes() const { return Modes; }
  void raise(uint32_t Raised) { Flags |= Raised; }

  /// A handler has interrupted the runtime's own code if this is set.
  static inline bool InRuntime = false;

  int Errno = 0;

private:
  FloatModes Modes;
  uint32_t Flags = 0;
};

} // namespace specc

#endif
