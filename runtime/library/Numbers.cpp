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

template <typename Number>
Number draw48(int (*Generator)(unsigned short *, drand48_data *, Number *), unsigned short *State) {
  // Only for the multiplier, which `lcong48` may have changed.
  willRead(&hiddenState().Rand48.__c, Rand48Parameters);
  drand48_data Parameters = hiddenState().Rand48;
  willUpdate(State, 3 * sizeof *State);
  Number Value{};
  Generator(State, &Parameters, &Value);
  return Value;
}

template <typename Part> Part *written(Part *Target) {
  // Whether a store reaches the padding of a `long double` is up to the library.
  if constexpr (std::is_same_v<Part, long double>)
    willRead(reinterpret_cast<char *>(Target) + LongDoubleBytes, sizeof *Target - LongDoubleBytes);
  willWrite(Target, sizeof *Target);
  return Target;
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
SPECC_STAND_IN(double, erand48)(unsigned short *State) { return draw48(erand48_r, State); }
SPECC_STAND_IN(long, nrand48)(unsigned short *State) { return draw48(nrand48_r, State); }
SPECC_STAND_IN(long, jrand48)(unsigned short *State) { return draw48(jrand48_r, State); }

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
  bool WasSorting = std::exchange(CurrentTask->IsSorting, true);
  std::qsort(Items, Count, Size, Compare);
  CurrentTask->IsSorting = WasSorting;
}

SPECC_STAND_IN(void, qsort_r)
(void *Items, size_t Count, size_t Size, int (*Compare)(const void *, const void *, void *),
 void *Context) {
  willUpdate(Items, Count * Size);
  bool WasSorting = std::exchange(CurrentTask->IsSorting, true);
  qsort_r(Items, Count, Size, Compare, Context);
  CurrentTask->IsSorting = WasSorting;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a type.
#define SPECC_MATH(Number, Suffix)                                                                 \
  SPECC_STAND_IN(Number, frexp##Suffix)(Number Value, int *Power) {                                \
    return frexp##Suffix(Value, written(Power));                                                   \
  }                                                                                                \
  SPECC_STAND_IN(Number, modf##Suffix)(Number Value, Number * Whole) {                             \
    return modf##Suffix(Value, written(Whole));                                                    \
  }                                                                                                \
  SPECC_STAND_IN(void, sincos##Suffix)(Number Angle, Number * Sine, Number * Cosine) {             \
    sincos##Suffix(Angle, written(Sine), written(Cosine));                                         \
  }                                                                                                \
  SPECC_STAND_IN(Number, remquo##Suffix)(Number Left, Number Right, int *Quotient) {               \
    willRead(Quotient, sizeof *Quotient); /* A domain error leaves it as it is. */                 \
    return remquo##Suffix(Left, Right, written(Quotient));                                         \
  }                                                                                                \
  SPECC_STAND_IN(Number, lgamma##Suffix##_r)(Number Value, int *Sign) {                            \
    return lgamma##Suffix##_r(Value, written(Sign));                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

SPECC_MATH(float, f)
SPECC_MATH(double, )
SPECC_MATH(long double, l)
