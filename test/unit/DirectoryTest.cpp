#include "cluster/Directory.h"
#include "cluster/ScratchFilter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

namespace specc {
namespace {

struct DirectoryTest : testing::Test {
  static constexpr Extent Area{16 * FetchBlock, 20 * FetchBlock};
  using Senders = std::vector<uint32_t>;

  /// For a slave whose blocks are filled with that byte: who sends each one that it lacks.
  Senders ask(uint32_t Slave, char Held = 0, PageRequest Request = {}, Extent Range = Area) {
    for (Extent Block : blocksOf(Range))
      Request.Blocks.push_back({Block, digestOf(Bytes(Block.size(), Held))});
    Senders Found;
    PageReply Reply = forEachBlock(Pages.answer(Slave, Request), [&](Extent, const char *Data) {
      EXPECT_EQ(*Data, Contents);
      Found.push_back(ToMaster);
    });
    for (const Referral &Each : Reply.Referred)
      Found.push_back(Each.Lender);
    return Found;
  }

  char Contents = 1;
  size_t Reads = 0;
  Directory Pages{[this](Extent Range, char *Target) {
    ++Reads;
    std::memset(Target, Contents, Range.size());
  }};
};

TEST_F(DirectoryTest, BroadcastsAlongATree) {
  constexpr uint32_t Slaves = 32;
  EXPECT_EQ(ask(0), Senders(4, ToMaster));
  // Each slave sends one copy in each step.
  std::vector<int> Step(Slaves);
  for (uint32_t Slave = 1; Slave < Slaves; ++Slave) {
    Senders Found = ask(Slave);
    ASSERT_LT(Found.front(), Slave);
    EXPECT_EQ(Found, Senders(4, Found.front()));
    Step[Slave] = ++Step[Found.front()];
  }
  EXPECT_EQ(std::ranges::max(Step), std::countr_zero(Slaves));
  EXPECT_EQ(Reads, 4U);
}

TEST_F(DirectoryTest, SendsNothingThatASlaveHolds) {
  EXPECT_EQ(ask(0, Contents), Senders());
  EXPECT_EQ(ask(1), Senders(4, 0));
}

TEST_F(DirectoryTest, ForgetsWhatChanges) {
  ask(0);
  Contents = 2;
  Pages.forget(std::vector{Area.Begin + FetchBlock});
  EXPECT_EQ(ask(1, 1), Senders(1, ToMaster));
  Pages.forgetAll();
  EXPECT_EQ(ask(2, 1), Senders(4, ToMaster));
}

TEST_F(DirectoryTest, DoesWithoutALenderThatFails) {
  ask(0);
  ask(1);
  EXPECT_EQ(ask(1, 0, {.Direct = true, .Silent = {0}}), Senders(4, ToMaster));
  EXPECT_EQ(ask(2), Senders(4, 1));
}

TEST_F(DirectoryTest, SendsASingleBlockItself) {
  ask(0);
  EXPECT_EQ(ask(1, 0, {}, {Area.Begin, Area.Begin + FetchBlock}), Senders(1, ToMaster));
}

TEST(ScratchFilter, WithholdsOnlyWhatTasksKeepOverwriting) {
  std::vector<Patch> Lines(ScratchFilter::LeastLines);
  for (Address Next = 0; Patch & Each : Lines)
    Each.Line = Next += LineSize;
  ScratchFilter Filter;
  EXPECT_EQ(Filter.pass(Lines, {}).size(), Lines.size());
  EXPECT_EQ(Filter.pass(Lines, std::span(Lines).first(3)).size(), 3U);
  EXPECT_EQ(Filter.reveal().size(), Lines.size() - 3);
  EXPECT_TRUE(Filter.reveal().empty());
}

} // namespace
} // namespace specc
