// Random generators, errno, sorting, and math.h's functions with pointer results.
#include "slave/Access.h"

#include <cmath>
#include <cstdlib>
#include <utility>

using namespace specc;

namespace {

constexpr int Kinds = HiddenState::RandomKinds;
constexpr int Degree = HiddenState::RandomWords - 1;
constexpr int Separation = 3;
/// The size of the addend, the multiplier and what lies between them.
constexpr size_t Rand48Parameters = sizeof(drand48_data) - offsetof(drand48_data, __c);

std::array<int32_t, HiddenState::RandomWords> &randomState() {
  if (hiddenState().RandomReplaced)
    leaveToMaster("uses random() after initstate()");
  return hiddenState().Random;
}

template <typename Number> Number draw48(int (*Generator)(drand48_data *, Number *)) {
  if (!std::exchange(CurrentTask->UsesRand48, true))
    willUpdate(&hiddenState().Rand48, sizeof(drand48_data));
  Number Value{};
  Generator(&hiddenState().Rand48, &Value);
  return Value;
}

template <typename Number, typename Part>
Number withPart(Number (*Split)(Number, Part *), Number Value, Part *Target) {
  willWrite(Target, sizeof *Target);
  return Split(Value, Target);
}

} // namespace

/// An additive generator, as random(3) describes. Forecasts do little else than call
/// it, so it does not go through `random_r`.
SPECC_STAND_IN(int, rand)() {
  auto &State = hiddenState().Random;
  if (!std::exchange(CurrentTask->UsesRandom, true))
    willUpdate(randomState().data(), sizeof State);
  unsigned Rear = std::min<unsigned>(unsigned(State[0]) / Kinds, Degree - 1);
  unsigned Front = Rear + Separation - (Rear + Separation < Degree ? 0 : Degree);
  uint32_t Sum = uint32_t(State[1 + Front]) + uint32_t(State[1 + Rear]);
  State[1 + Front] = int32_t(Sum);
  State[0] = Rear + 1 == Degree ? HiddenState::UsualRandomKind : State[0] + Kinds;
  return int(Sum >> 1);
}
SPECC_STAND_IN(long, rand_long)() { return specc_task_rand(); }
SPECC_STAND_IN(void, srand)(unsigned Seed) {
  auto &State = randomState();
  willWrite(State.data(), sizeof State);
  random_data Generator{};
  initstate_r(Seed, reinterpret_cast<char *>(State.data()), sizeof State, &Generator);
}
SPECC_STAND_IN(int, rand_r)(unsigned *State) {
  willUpdate(State, sizeof *State);
  return rand_r(State);
}

SPECC_STAND_IN(double, drand48)() { return draw48(drand48_r); }
SPECC_STAND_IN(long, lrand48)() { return draw48(lrand48_r); }
SPECC_STAND_IN(long, mrand48)() { return draw48(mrand48_r); }
SPECC_STAND_IN(void, srand48)(long Seed) {
  // All but `__old_x`, where `seed48` keeps what it returned.
  drand48_data &Shared = hiddenState().Rand48;
  willWrite(static_cast<void *>(Shared.__x), sizeof Shared.__x);
  willWrite(&Shared.__c, Rand48Parameters);
  srand48_r(Seed, &Shared);
}
SPECC_STAND_IN(double, erand48)(unsigned short *State) {
  // Only for the multiplier, which `lcong48` may have changed.
  drand48_data &Shared = hiddenState().Rand48;
  willRead(&Shared.__c, Rand48Parameters);
  drand48_data Generator = Shared;
  willUpdate(State, 3 * sizeof *State);
  double Value = 0;
  erand48_r(State, &Generator, &Value);
  return Value;
}

SPECC_STAND_IN(int, get_errno)() {
  publishErrno();
  willRead(&hiddenState().Errno, sizeof(int));
  return hiddenState().Errno;
}
SPECC_STAND_IN(void, set_errno)(int Code) {
  errno = ErrnoUnset;
  assign(&hiddenState().Errno, Code);
}

SPECC_STAND_IN(void, qsort)
(void *Items, size_t Count, size_t Size, int (*Compare)(const void *, const void *)) {
  willUpdate(Items, Count * Size);
  std::qsort(Items, Count, Size, Compare);
}

SPECC_STAND_IN(double, frexp)(double Value, int *Power) { return withPart(frexp, Value, Power); }
SPECC_STAND_IN(float, frexpf)(float Value, int *Power) { return withPart(frexpf, Value, Power); }
SPECC_STAND_IN(double, modf)(double Value, double *Whole) { return withPart(modf, Value, Whole); }
SPECC_STAND_IN(float, modff)(float Value, float *Whole) { return withPart(modff, Value, Whole); }
SPECC_STAND_IN(void, sincos)(double Angle, double *Sine, double *Cosine) {
  willWrite(Sine, sizeof *Sine);
  willWrite(Cosine, sizeof *Cosine);
  sincos(Angle, Sine, Cosine);
}
