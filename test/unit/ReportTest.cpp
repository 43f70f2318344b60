#include "Report/Findings.h"

#include <gtest/gtest.h>

namespace specc::trace {
namespace {

/// Ten seconds on two cores: a loop of time steps around two loops, and a refused one after it.
struct ReportOfNest : testing::Test {
  enum : uint8_t { Steps, First, Second, Refused };

  ReportOfNest() {
    for (const char *Location : {"a.c:1", "a.c:2", "a.c:3"}) {
      Run.Outline.push_back({.Kind = "loop", .Location = Location});
      Run.Blocks.emplace_back(Block{.Location = Location});
      Run.Counts.push_back({.Kind = "loop", .Location = Location, .BusyInPlace = 0});
    }
    Run.Outline.push_back({.Kind = "loop", .Location = "a.c:9", .Refusal = "pragma"});
  }

  void sample(Seconds Time, bool Alone, std::initializer_list<int> Loops) {
    SourceStack Stack{.Alone = Alone};
    for (int Each : Loops)
      Stack.Blocks.push_back(&Run.Outline[Each]);
    Stacks.Samples.insert(Stacks.Samples.end(), size_t(10 * Time), Stack);
  }

  /// The master and a slave are both busy throughout.
  Statistics &region(unsigned Loop, Seconds Wall, Seconds Work) {
    Run.Timeline.push_back({0, "committed", Loop, 0, 0, Wall, Wall});
    Run.Timeline.push_back({1, "committed", Loop, 0, 0, Wall, Wall});
    sample(Wall, false, {Steps, int(Loop)});
    Statistics &Counts = Run.Counts[Loop];
    Counts.Committed = Counts.Ahead = 100;
    Counts.ParallelWall = Wall;
    Counts.ParallelWork = Work;
    return Counts;
  }

  std::vector<Finding> study() {
    Books = drawUpAccount(Run, Stacks);
    EXPECT_NEAR(Books.spent().total(), 20, 1e-9);
    SourceFiles None({});
    return findLimits(Run, Books, None);
  }

  Trace Run{.Length = 10, .Workers = 2};
  SourceStacks Stacks;
  Account Books;
};

TEST_F(ReportOfNest, BlamesTrackingAndNotAConflictThatWasSeenOnce) {
  region(First, 10, 13).Conflicts = {{"x", "a.c:4", "a.c:5", 1}};
  std::vector<Finding> Found = study();
  EXPECT_DOUBLE_EQ(Books.speedup(), 1.3);
  EXPECT_DOUBLE_EQ(Books.spent()[Cause::Tracking], 7);
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_EQ(Found[0].Kind, "tracking");
  EXPECT_NEAR(Found[0].Gain, 1.8 / 1.3, 1e-9);
}

TEST_F(ReportOfNest, WhatMadeALoopLoseAlsoAnswersForTheCoresThatThenIdle) {
  Run.Counts[Steps].Conflicts = {{"state", "a.c:4", "a.c:5", 3}};
  region(First, 1, 1.05);
  sample(9, true, {Steps, First});
  std::vector<Finding> Found = study();
  EXPECT_EQ(Found.at(0).Kind, "tracking");
  EXPECT_EQ(Found[0].Where->Location, "a.c:2");
  EXPECT_NEAR(Found[0].Cost, 9.95, 1e-9);
  EXPECT_EQ(Found[0].Nest.size(), 1U);
}

TEST_F(ReportOfNest, PassesOverALoopWhoseInnerLoopsRunInParallel) {
  Run.Counts[Steps].Conflicts = {{"state", "a.c:4", "a.c:5", 9}};
  Run.Counts[Second].Conflicts = {{"sum", "unknown", "a.c:7", 5}, {"sum", "a.c:6", "a.c:7", 1}};
  region(First, 5, 10);
  sample(3, true, {Steps, Second});
  sample(2, true, {Refused});
  std::vector<Finding> Found = study();
  ASSERT_EQ(Found.size(), 2U);
  EXPECT_EQ(Found[0].Where->Location, "a.c:3");
  EXPECT_EQ(Found[0].Marks.at(1).Location, "a.c:6");
  EXPECT_EQ(Found[1].Kind, "refused");
  EXPECT_NEAR(Books.spent()[Cause::Waiting], 3, 1e-9);
  EXPECT_NEAR(Books.spent()[Cause::Outside], 2, 1e-9);
}

TEST_F(ReportOfNest, StagesUseCoresThatWouldIdle) {
  Run.Blocks.emplace_back(Block{.Stages = {{.Kind = "function", .Location = "a.c:12"}}});
  Run.Counts.push_back(
      {.Kind = "function", .Location = "a.c:12", .ParallelWall = 1, .ParallelWork = 7});
  Run.Timeline = {{1, "committed", 3, 0, 3, 10, 7}, {0, "waiting", 3, 0, 9, 10, 1}};
  sample(9, true, {Refused});
  study();
  EXPECT_NEAR(Books.speedup(), 1.6, 1e-9);
  EXPECT_NEAR(Books.spent()[Cause::Outside], 3, 1e-9);
}

TEST_F(ReportOfNest, ASecondThatIsCountedTwiceShows) {
  region(First, 10, 13);
  Run.Timeline.push_back(Run.Timeline.back());
  EXPECT_GT(drawUpAccount(Run, Stacks).spent().total(), 29);
}

} // namespace
} // namespace specc::trace
