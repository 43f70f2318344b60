#include "cluster/Journal.h"
#include "inplace/AccessSet.h"
#include "platform/Arenas.h"
#include "slave/Owners.h"
#include "slave/TaskHeap.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <malloc.h>
#include <random>
#include <set>

using namespace specc;

namespace {

TEST(Patch, TouchesOnlyItsOwnBytes) {
  LineBytes Line;
  Line.fill('.');
  Patch Word = Patch::of(4096 + 6, "abcd", 4);
  EXPECT_EQ(Word.differencesFrom(Line.data()), maskOf(6, 4));
  Word.applyTo(Line.data());
  EXPECT_EQ(std::string(Line.data(), 12), "......abcd..");
  EXPECT_EQ(Word.differencesFrom(Line.data()), 0U);
}

TEST(Owners, AgreesWithATableOfBytes) {
  constexpr uint64_t Nobody = 3;
  std::mt19937 Dice(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<uint64_t> Table(200, Nobody);
  Owners Held;
  for (int Round = 0; Round < 3000; ++Round) {
    Address Begin = Dice() % 170;
    Holding New{{Begin, Begin + 1 + Dice() % 30}, Dice() % 4};
    New.Member == Nobody ? Held.remove(New.Range) : Held.assign(New);
    std::fill_n(&Table[Begin], New.Range.size(), New.Member);

    Extent Asked{Dice() % 100, 100 + Dice() % 100};
    std::vector<Holding> Wanted;
    for (Address At = Asked.Begin; At < Asked.End; ++At)
      if (At != Asked.Begin && Table[At] == Table[At - 1] && Table[At] != Nobody)
        ++Wanted.back().Range.End;
      else if (Table[At] != Nobody)
        Wanted.push_back({{At, At + 1}, Table[At]});
    ASSERT_EQ(Held.within(Asked), Wanted) << "round " << Round;
  }
}

TEST(StridedInterval, TellsColumnsApart) {
  StridedInterval Left;
  StridedInterval Right;
  for (Address Column = 0; Column < 10; ++Column)
    (Column < 5 ? Left : Right).add(MiB + 8 * Column, 8, 80, 100);
  EXPECT_FALSE(Left.overlaps(Right));
  Right.add(MiB + 80, 8, 80, 2);
  EXPECT_TRUE(Left.overlaps(Right));
}

TEST(StridedInterval, NeverMissesAnOverlap) {
  std::mt19937 Dice(1);
  int Apart = 0;
  for (int Trial = 0; Trial < 20'000; ++Trial) {
    std::array<StridedInterval, 2> Hulls;
    std::array<std::set<Address>, 2> Bytes;
    for (unsigned Sweep = 0; Sweep < 4; ++Sweep) {
      Address First = MiB + Dice() % 300;
      uint64_t Size = 1 + Dice() % 4;
      int64_t Stride = std::array{40, 40, 40, -40, 24, 0}[Dice() % 6];
      uint64_t Count = 1 + Dice() % 6;
      Hulls[Sweep % 2].add(First, Size, Stride, Count);
      for (uint64_t Byte = 0; Byte < Size * Count; ++Byte)
        Bytes[Sweep % 2].insert(First + Byte / Size * Stride + Byte % Size);
    }
    if (Hulls[0].overlaps(Hulls[1]))
      continue;
    ++Apart;
    for (Address Byte : Bytes[0])
      ASSERT_FALSE(Bytes[1].contains(Byte)) << "trial " << Trial;
  }
  EXPECT_GT(Apart, 1000);
}

TEST(AccessSet, NeverMissesAnOverlapAndSeesMoreThanItsHull) {
  std::mt19937 Dice(1);
  int ApartByPieces = 0;
  for (int Trial = 0; Trial < 20'000; ++Trial) {
    std::array<AccessSet, 2> Reaches;
    std::array<std::set<Address>, 2> Bytes;
    for (unsigned Sweep = 0; Sweep < 10; ++Sweep) {
      Address First = MiB + 4 * (Dice() % 12) + 120 * (Dice() % 4);
      uint64_t Size = 4 + 4 * (Dice() % 4 / 3);
      int64_t Stride = std::array{120, 120, -120, 56}[Dice() % 4];
      uint64_t Count = 1 + Dice() % 4 / 3;
      Reaches[Sweep % 2].add(First, Size, Stride, Count);
      for (uint64_t Byte = 0; Byte < Size * Count; ++Byte)
        Bytes[Sweep % 2].insert(First + Byte / Size * Stride + Byte % Size);
    }
    std::ranges::for_each(Reaches, &AccessSet::close);
    if (long Budget = 1000; Reaches[0].overlaps(Reaches[1], Budget))
      continue;
    ApartByPieces += Reaches[0].hull().overlaps(Reaches[1].hull()) ? 1 : 0;
    for (Address Byte : Bytes[0])
      ASSERT_FALSE(Bytes[1].contains(Byte)) << "trial " << Trial;
  }
  EXPECT_GT(ApartByPieces, 100);
}

TEST(AccessSet, TellsLongRowsApartWhateverTheirSpacing) {
  auto RowsAt = [](Address First, uint64_t Spacing) {
    AccessSet Rows;
    for (uint64_t Row = 0; Row < 8; ++Row)
      Rows.add(First + Row * Spacing, 400, 0, 1);
    Rows.close();
    return Rows;
  };
  long Budget = 1000;
  EXPECT_FALSE(RowsAt(MiB, 2000).overlaps(RowsAt(MiB + 400, 3000), Budget));
  EXPECT_TRUE(RowsAt(MiB, 2000).overlaps(RowsAt(MiB + 14'399, 3000), Budget));
}

TEST(TaskHeap, ReusesBlocksAndRefusesWhatDoesNotFit) {
  TaskHeap Heap;
  Heap.begin({4096, 8192});
  Address First = Heap.allocate(100);
  Address Second = Heap.allocate(100);
  EXPECT_TRUE(Heap.release(First));
  EXPECT_FALSE(Heap.release(First));
  EXPECT_FALSE(Heap.release(Second + 8));
  EXPECT_EQ(Heap.allocate(100), First);
  EXPECT_EQ(Heap.allocate(4000), 0U);
}

TEST(Arenas, SurvivorsBecomeOrdinaryBlocksAndNothingLeaks) {
  if (__has_feature(address_sanitizer))
    GTEST_SKIP() << "it needs glibc's own malloc";
  size_t InUse = mallinfo2().uordblks;
  for (int Round = 0; Round < 20'000; ++Round) {
    Extent Arena = allocateArena(64 * KiB);
    TaskHeap Heap;
    Heap.begin(Arena);
    std::array<Address, 4> Blocks{Heap.allocate(24), Heap.allocate(500), Heap.allocate(3000),
                                  Heap.allocate(1)};
    Heap.release(Blocks[1]);
    std::memcpy(pointerTo(Blocks[2]), "kept", 5);
    adoptSurvivors(Arena, Heap.survivors());
    ASSERT_GE(malloc_usable_size(pointerTo(Blocks[2])), 3000U);
    void *Grown = std::realloc(pointerTo(Blocks[2]), 9000);
    EXPECT_STREQ(static_cast<char *>(Grown), "kept");
    for (void *Block : {Grown, pointerTo<void>(Blocks[0]), pointerTo<void>(Blocks[3])})
      std::free(Block);
  }
  EXPECT_LT(mallinfo2().uordblks, InUse + 100 * KiB);
}

TEST(Journal, LeavesOutMemoryThatIsGone) {
  alignas(LineSize) static std::array<char, LineSize> Kept{7};
  constexpr Address Gone = PageSize;
  Journal Commits;
  Commits.note(std::array{Patch{Gone, 1}, Patch{addressOf(Kept.data()), 1}});
  ExtentSet Areas;
  Areas.add({addressOf(Kept.data()), addressOf(Kept.data()) + LineSize});
  Journal::Mark Seen = 0;
  Changes Told = Commits.since(Seen, 8, Areas);
  ASSERT_EQ(Told.Lines.size(), 1U);
  EXPECT_EQ(Told.Lines.front().Bytes.front(), 7);
}

} // namespace
