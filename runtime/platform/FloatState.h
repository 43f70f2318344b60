// The floating-point environment: its modes are a task's input, and the
// exception flags that it raises are an output.
#ifndef SPECC_RUNTIME_PLATFORM_FLOATSTATE_H
#define SPECC_RUNTIME_PLATFORM_FLOATSTATE_H

#include <cstdint>
#include <xmmintrin.h>

namespace specc {

struct FloatModes {
  static constexpr uint32_t FlagBits = 0x3f;
  static constexpr uint32_t SseMaskBits = 0x1f80;

  uint32_t Sse = 0;
  uint16_t X87 = 0;

  bool operator==(const FloatModes &) const = default;

  static constexpr FloatModes standard() { return {SseMaskBits, 0x37f}; }

  static FloatModes current() {
    FloatModes Modes;
    Modes.Sse = _mm_getcsr() & ~FlagBits;
    asm volatile("fnstcw %0" : "=m"(Modes.X87));
    return Modes;
  }

  /// Also clears the flags.
  void install() const {
    _mm_setcsr(Sse);
    asm volatile("fnclex; fldcw %0" : : "m"(X87));
  }

  bool traps() const { return (Sse & SseMaskBits) != SseMaskBits || (X87 & FlagBits) != FlagBits; }
};

/// The runtime's arithmetic must not show in a task's flags, nor follow its modes.
class KeepFloatState {
public:
  KeepFloatState() { _mm_setcsr(FloatModes::standard().Sse); }
  KeepFloatState(const KeepFloatState &) = delete;
  KeepFloatState &operator=(const KeepFloatState &) = delete;
  ~KeepFloatState() { _mm_setcsr(Control); }

private:
  unsigned Control = _mm_getcsr();
};

inline uint32_t raisedFloatFlags() {
  uint16_t X87 = 0;
  asm volatile("fnstsw %0" : "=m"(X87));
  return (_mm_getcsr() | X87) & FloatModes::FlagBits;
}

} // namespace specc

#endif
