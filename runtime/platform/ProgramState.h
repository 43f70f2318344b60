// The program's `errno` and floating-point environment, set aside while the
// runtime's own code runs in its thread.
#ifndef SPECC_RUNTIME_PLATFORM_PROGRAMSTATE_H
#define SPECC_RUNTIME_PLATFORM_PROGRAMSTATE_H

#include "platform/FloatState.h"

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

  /// The runtime does no arithmetic in the x87 unit.
  static void useRuntimeModes() { _mm_setcsr(FloatModes::standard().Sse); }

  FloatModes modes() const { return Modes; }
  void raise(uint32_t Raised) { Flags |= Raised; }

  int Errno = 0;

private:
  FloatModes Modes;
  uint32_t Flags = 0;
};

} // namespace specc

#endif
