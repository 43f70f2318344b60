#include "policy/Recurrence.h"

#include <gtest/gtest.h>

#include <bit>
#include <cstring>

namespace specc {
namespace {

template <typename Value> Recurrence::State wordsOf(const Value &Whole) {
  constexpr size_t Size = sizeof Whole;
  Recurrence::State Words(Size / sizeof(uint32_t));
  std::memcpy(Words.data(), &Whole, sizeof Whole);
  return Words;
}

/// Whether a rule is found. It must then hold far beyond its samples, and from a later start.
template <typename Value, typename Step> bool leaps(Value Now, int Draws, Step Draw) {
  std::vector<Recurrence::State> Seen;
  while (Seen.size() <= 9000) {
    Seen.push_back(wordsOf(Now));
    for (int Each = 0; Each < Draws; ++Each)
      Now = Draw(Now);
  }
  std::optional<Recurrence> Rule = Recurrence::fit(std::span(Seen).first(Recurrence::Samples));
  if (!Rule)
    return false;
  for (auto [From, To] : {std::pair(0, 0), {0, 1}, {0, 9000}, {777, 8765}})
    EXPECT_EQ(Rule->advance(Seen[From], To - From), Seen[To]) << From << " to " << To;
  return true;
}

uint64_t xorshift(uint64_t Value) {
  Value ^= Value << 13;
  Value ^= Value >> 7;
  return Value ^ Value << 17;
}

TEST(Recurrence, LeapsCongruencesOfAnyWidth) {
  for (int Draws : {1, 3, 256}) {
    EXPECT_TRUE(leaps(5UL, Draws, [](uint64_t X) { return X * 6364136223846793005 + 11; }));
    EXPECT_TRUE(leaps(5UL, Draws, [](uint64_t X) { return (X * 0x5deece66d + 11) % (1UL << 48); }));
    EXPECT_TRUE(leaps(5U, Draws, [](uint32_t X) { return (X * 1103515245 + 12345) % (1U << 31); }));
    EXPECT_TRUE(leaps(5UL, Draws, [](uint64_t X) { return X + 0x9e3779b97f4a7c15; }));
    EXPECT_TRUE(leaps(5U, Draws, [](uint32_t X) { return X + 3; }));
  }
}

TEST(Recurrence, LeapsShiftRegisters) {
  using Four = std::array<uint64_t, 4>;
  for (int Draws : {1, 256}) {
    EXPECT_TRUE(leaps(5UL, Draws, xorshift));
    EXPECT_TRUE(leaps(5UL, Draws, [](uint64_t X) { return ~xorshift(X); }));
    EXPECT_TRUE(leaps(Four{1, 2, 3, 4}, Draws, [](Four X) {
      return Four{X[1], X[2], X[3], xorshift(X[0]) ^ std::rotl(X[3], 45)};
    }));
  }
}

TEST(Recurrence, LeapsAGeneratorBesideItsCounter) {
  using Two = std::array<uint64_t, 2>;
  EXPECT_TRUE(leaps(Two{5, 0}, 7, [](Two X) { return Two{xorshift(X[0]), X[1] + 1}; }));
}

TEST(Recurrence, FindsNoRuleWhereThereIsNone) {
  EXPECT_FALSE(leaps(5UL, 1, [](uint64_t X) { return xorshift(X) * 0x2545f4914f6cdd1d; }));
  EXPECT_FALSE(leaps(5UL, 1, [](uint64_t X) { return xorshift(X % 7 == 0 ? xorshift(X) : X); }));
}

} // namespace
} // namespace specc
