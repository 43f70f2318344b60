#include "inplace/Skew.h"

#include <gtest/gtest.h>

#include <random>

namespace specc {
namespace {

/// Far from 0, where doubles have few bits left.
constexpr int64_t Table = int64_t(1) << 46;

struct Walk {
  int64_t Position, Positions, First, Step, Size, Growth, Stride, Count;

  Reach at(int64_t Index) const {
    int64_t Start = First + Index * Step;
    return {Position + Index, 1, Start, Start, 0, Size + Index * Growth, Stride, Count};
  }
};

bool meet(const Reach &One, const Reach &Other) {
  for (int64_t Row = 0; Row < One.Count; ++Row)
    for (int64_t Theirs = 0; Theirs < Other.Count; ++Theirs)
      if (int64_t Gap = One.First + Row * One.Stride - Other.First - Theirs * Other.Stride;
          -One.Size < Gap && Gap < Other.Size)
        return true;
  return false;
}

int64_t offsetAfter(const Walk &Written, const Walk &Read) {
  constexpr std::array<specc_strand_access, 2> Accesses{{{0, 'w'}, {1, 'r'}}};
  Skew Ticks;
  Ticks.reset(Accesses, 2, nullptr);
  for (unsigned Access = 0; const Walk &Each : {Written, Read}) {
    for (int64_t Index = 0; Index < Each.Positions; ++Index)
      Ticks.noteReach(Access, Each.at(Index));
    ++Access;
  }
  EXPECT_TRUE(Ticks.place());
  return Ticks.placements()[1].Offset;
}

TEST(Skew, NeverLagsLessThanSomePairOfAccessesNeeds) {
  std::mt19937 Dice(1);
  auto Between = [&](int Least, int Most) {
    return int64_t(std::uniform_int_distribution(Least, Most)(Dice));
  };
  auto Draw = [&] {
    bool IsColumn = Between(0, 2) == 0;
    return Walk{Between(0, 5),
                Between(1, 12),
                Table + Between(-60, 60),
                Between(-9, 9) + 40 * Between(-1, 1) * Between(0, 1),
                Between(0, 9) == 0 ? Between(100, 400) : Between(1, 8),
                Between(0, 1) * Between(0, 4),
                IsColumn ? 8 * Between(-6, 6) : 0,
                IsColumn ? Between(1, 9) : 1};
  };
  int Exact = 0;
  constexpr int Cases = 20'000;
  for (int Case = 0; Case < Cases; ++Case) {
    Walk Written = Draw();
    Walk Read = Draw();
    int64_t Needed = 0;
    for (int64_t One = 0; One < Written.Positions; ++One)
      for (int64_t Other = 0; Other < Read.Positions; ++Other)
        if (meet(Written.at(One), Read.at(Other)))
          Needed = std::max(Needed, Written.at(One).Position - Read.at(Other).Position);
    int64_t Offset = offsetAfter(Written, Read);
    ASSERT_GE(Offset, Needed) << "case " << Case;
    Exact += Offset == Needed ? 1 : 0;
  }
  EXPECT_GT(Exact, Cases * 3 / 4);
}

TEST(Skew, LagsByTheDistanceOfTheDependence) {
  Walk Row{0, 1000, Table, 8, 8, 0, 0, 1};
  Walk Ahead = Row;
  Ahead.First += 3 * Row.Step;
  EXPECT_EQ(offsetAfter(Row, Row), 0);
  EXPECT_EQ(offsetAfter(Row, Ahead), 3);
  EXPECT_EQ(offsetAfter(Ahead, Row), 0);
}

TEST(Skew, LetsAColumnFollowTheDiagonalThatItCrosses) {
  constexpr int64_t Width = 8000;
  EXPECT_EQ(offsetAfter({0, 900, Table + 8 * 50, Width + 8, 8, 0, 0, 1},
                        {0, 899, Table + Width + 8 * 51, Width + 8, 8, 0, Width, 50}),
            1);
}

TEST(Skew, LetsAColumnFollowTheRowThatItCrosses) {
  constexpr int64_t Width = 8000;
  EXPECT_EQ(offsetAfter({0, 1000, Table + 50 * Width, 8, 8, 0, 0, 1},
                        {0, 999, Table + 8, 8, 8, 0, Width, 100}),
            1);
}

TEST(Skew, GivesUpOnAccessesThatLieAmongEachOtherInThousands) {
  constexpr std::array<specc_strand_access, 2> Accesses{{{0, 'w'}, {1, 'w'}}};
  auto Places = [&](int64_t Reports) {
    Skew Ticks;
    Ticks.reset(Accesses, 2, nullptr);
    for (unsigned Access : {0, 1})
      for (int64_t Index = 0; Index < Reports; ++Index)
        Ticks.noteReach(Access, {.First = Table + Index, .Last = Table + Index, .Size = 1 << 20});
    return Ticks.place();
  };
  EXPECT_TRUE(Places(100));
  EXPECT_FALSE(Places(10'000));
}

} // namespace
} // namespace specc
