#include "policy/Pace.h"

#include <gtest/gtest.h>

namespace specc {
namespace {

constexpr Seconds Iteration = 1e-5;

Pace withTrackingCost(double Cost) {
  Pace Speeds;
  Speeds.begin(Iteration);
  for (int Round = 0; Round < 50; ++Round) {
    Speeds.noteOwn(1000, 1000 * Iteration, 1000 * Iteration);
    Speeds.noteTask(1000, 1000 * Cost * Iteration);
    Speeds.noteArrival(0.01, 0, true);
  }
  return Speeds;
}

TEST(Pace, LeavesTheMasterAsMuchAsItDoesDuringTheTask) {
  for (double Cost : {1.0, 1.3, 4.0})
    EXPECT_NEAR(withTrackingCost(Cost).next({}, 1000, {}).Gap, 1000 * Cost, 20);
}

TEST(Pace, LeavesNoGapOnceCommittingFillsTheMastersTime) {
  Pace Speeds = withTrackingCost(1.3);
  Speeds.noteCommit(1e-3);
  EXPECT_GT(Speeds.next({0, 0, 5}, 1000, {}).Gap, 0U);
  EXPECT_EQ(Speeds.next({0, 0, 15}, 1000, {}).Gap, 0U);
}

TEST(Pace, MakesBothEndTogether) {
  Pace::Cut Last = withTrackingCost(3).next({}, 1000, 2000);
  EXPECT_EQ(Last.Gap + Last.Count, 2000U);
  EXPECT_NEAR(Last.Count, 500, 10);
}

TEST(Pace, CutsNoTaskThatWouldEndAfterTheMaster) {
  EXPECT_EQ(withTrackingCost(1.3).next({1, 0, 4}, 1000, 2000).Count, 0U);
}

TEST(Pace, StartsTasksFurtherAheadAfterALateOne) {
  Pace Speeds = withTrackingCost(1.3);
  uint64_t Before = Speeds.next({}, 1000, {}).Gap;
  Speeds.noteArrival(0.013, 0.004, true);
  EXPECT_NEAR(Speeds.next({}, 1000, {}).Gap, Before + 400, 5);
}

TEST(Pace, CutsAgainOnlyIfTheGapsOutweighTheFinishedTasks) {
  Pace Speeds = withTrackingCost(1.3);
  EXPECT_TRUE(Speeds.isWorthCuttingAgain(30'000, 1000, 1));
  EXPECT_FALSE(Speeds.isWorthCuttingAgain(30'000, 20'000, 1));
  EXPECT_FALSE(Speeds.isWorthCuttingAgain(30, 1, 1));
  EXPECT_FALSE(withTrackingCost(40).isWorthCuttingAgain(30'000, 1000, 1));
}

TEST(Pace, WaitsOnlyForWhatItWouldTakeLongerToRedo) {
  Pace Speeds = withTrackingCost(3);
  EXPECT_EQ(Speeds.patience(0, 0, 100), 0);
  EXPECT_GT(Speeds.patience(250 * Iteration, 0, 100), 50 * Iteration);
}

} // namespace
} // namespace specc
