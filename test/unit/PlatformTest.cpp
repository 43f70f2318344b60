#include "memory/ExtentSet.h"
#include "platform/Arenas.h"
#include "platform/System.h"

#include <gtest/gtest.h>

#include <bitset>
#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <random>

namespace specc {
namespace {

TEST(ExtentSet, AgreesWithASetOfAddresses) {
  constexpr size_t Size = 64;
  std::mt19937 Dice(1);
  ExtentSet Ranges;
  std::bitset<Size> Model;
  for (int Step = 0; Step < 5000; ++Step) {
    Address Begin = Dice() % Size;
    Extent Range{Begin, std::min<Address>(Begin + 1 + Dice() % 12, Size)};
    size_t Missing = 0;
    for (Address Where = Range.Begin; Where < Range.End; ++Where)
      Missing += Model[Where] ? 0 : 1;
    ASSERT_EQ(Ranges.contains(Range.Begin, Range.size()), Missing == 0);
    ASSERT_EQ(Ranges.overlaps(Range), Missing != Range.size());
    for (Extent Gap : Ranges.gapsIn(Range)) {
      ASSERT_FALSE(Ranges.overlaps(Gap));
      Missing -= Gap.size();
    }
    ASSERT_EQ(Missing, 0U);

    bool Adds = Dice() % 2 == 0;
    Adds ? Ranges.add(Range) : Ranges.remove(Range);
    for (Address Where = Range.Begin; Where < Range.End; ++Where)
      Model[Where] = Adds;
  }
}

TEST(Arenas, ALargeOneIsASingleBlockOfTheHeap) {
  size_t Mapped = mallinfo2().hblkhd;
  Extent Arena = allocateArena(40 * MiB);
  EXPECT_GE(malloc_usable_size(pointerTo(Arena.Begin)), 40 * MiB - 8);
  EXPECT_EQ(mallinfo2().hblkhd, Mapped);
  releaseArena(Arena);
}

TEST(ProcessorQuota, IsTheLeastOfTheGroupsAbove) {
  std::filesystem::path Root = testing::TempDir() + "specc-groups-" + std::to_string(getpid());
  auto Write = [&](const char *Name, const char *Text) {
    std::filesystem::create_directories((Root / Name).parent_path());
    std::ofstream(Root / Name) << Text;
  };
  Write("jobs/cpu.max", "250000 100000\n");
  Write("jobs/mine/cpu.max", "max 100000\n");
  Write("small/cpu.max", "20000 100000\n");
  Write("cpu/old/cpu.cfs_quota_us", "400000\n");
  Write("cpu/old/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(processorQuota("0::/jobs/mine\n", Root), 3U);
  EXPECT_EQ(processorQuota("0::/small\n", Root), 1U);
  EXPECT_EQ(processorQuota("4:memory:/small\n3:cpu,cpuacct:/old\n", Root), 4U);
  EXPECT_GT(processorQuota("0::/\n", Root), 1024U);
  std::filesystem::remove_all(Root);
}

} // namespace
TEST(Platform, TellsTheStubOfALibraryCallFromCode) {
  const char *Stub = nullptr;
  const char *Code = nullptr;
  asm("lea pread@PLT(%%rip), %0; 1: lea 1b(%%rip), %1" : "=r"(Stub), "=r"(Code));
  EXPECT_TRUE(isInLinkageStub(Stub));
  EXPECT_FALSE(isInLinkageStub(Code));
}

} // namespace specc
