#include "policy/Backoff.h"
#include "policy/StagePolicy.h"
#include "policy/TaskSizer.h"
#include "policy/TeamPolicy.h"
#include "policy/ValuePredictor.h"

#include <gtest/gtest.h>

using namespace specc;

namespace {

WordHistory historyOf(std::initializer_list<uint32_t> Values) {
  WordHistory History;
  for (uint32_t Value : Values)
    History.append(Value);
  return History;
}

TEST(TeamTerm, EndsAtALossOrACheckpointButNotForFirstFetches) {
  TeamTerm Term(4e-3, 0);
  Seconds Now = 2;
  Term.noteIteration(Now, 4e-3, 2);
  EXPECT_TRUE(Term.goesOn(0, GiB));
  EXPECT_FALSE(Term.goesOn(1, MiB)) << "the user is waiting for output";
  EXPECT_TRUE(Term.goesOn(1, GiB)) << "a checkpoint would cost too much";
  while (Term.goesOn(0, MiB))
    Term.noteIteration(Now += 1e-3, 4e-3, 0);
  EXPECT_NEAR(Now, TeamTerm::BetweenCheckpoints, 0.01);
  while (Term.pays())
    Term.noteIteration(Now += 8e-3, 4e-3, 0);
  EXPECT_LT(Now, TeamTerm::BetweenCheckpoints + 0.3);
}

TEST(Prediction, ChoosesWhatExplainsThePast) {
  EXPECT_EQ(historyOf({3, 9, 9, 9}).predict(5, {}).value().Value, 9U);
  EXPECT_EQ(historyOf({50, 44, 38, 32}).predict(5, {}).value().Value, 2U);
  EXPECT_EQ(historyOf({1, 7, 4, 1, 7, 4, 1}).predict(1, {}).value().Value, 7U);
  EXPECT_EQ(historyOf({1, 7, 4, 1, 7, 4, 1}).predict(3002, {}).value().Value, 4U);
}

TEST(Prediction, TakesOneChangeForNoStride) {
  EXPECT_EQ(historyOf({5, 5, 6}).predict(4, {}).value().Value, 6U);
}

TEST(Prediction, UsesOnlyWhatIsEnabled) {
  EXPECT_EQ(historyOf({2, 4, 6, 8}).predict(2, {.Stride = false}).value().Value, 8U);
  EXPECT_EQ(historyOf({9, 9, 9, 9}).predict(2, {.Last = false}), std::nullopt);
}

TEST(Prediction, StartsAfreshAfterUnseenIterations) {
  ValuePredictor Values;
  std::array<Address, 1> Watched{64};
  Values.watch(64);
  Values.learn(Watched, std::vector<uint32_t>{0, 1, 2}, true);
  Values.learn(Watched, std::vector<uint32_t>{2, 3}, true);
  EXPECT_EQ(Values.words()[0].History.predict(2, {}).value().Value, 5U);
  Values.learn(Watched, std::vector<uint32_t>{3, 4}, false);
  EXPECT_EQ(Values.words()[0].History.predict(2, {}).value().Value, 4U);
}

TEST(TaskSizer, KeepsTasksWithinWhatWasTimedButAsLongAsARoundOfForecasts) {
  TaskSizer Sizer;
  Sizer.begin(1e-6, true, 100);
  EXPECT_EQ(Sizer.mostAfter(0, {}, 100), 1U);
  EXPECT_EQ(Sizer.mostAfter(6000, {}, 100), 30U);
  Sizer.noteForecast(10e-6);
  Sizer.noteForecast(500e-6);
  EXPECT_NEAR(double(Sizer.mostAfter(6000, {}, 100)), 1000, 1);
}

TEST(TaskSizer, UsesFewerSlavesThanTheMasterCouldServe) {
  TaskSizer Sizer;
  Sizer.begin(4e-3, true, 1000);
  EXPECT_LT(Sizer.mostTasks(), 50U);
  Sizer.noteCommit(1, 4e-3, 0, 4000);
  EXPECT_GT(Sizer.mostTasks(), 2000U);
  // 64 s of work, and 1 ms for the master to commit a task: the first of 360 tasks takes 0.36 s.
  EXPECT_NEAR(double(Sizer.next(16'000, 1000)), 90, 2);
}

TEST(TaskSizer, GrowsShrinksAndTapers) {
  TaskSizer Sizer;
  Sizer.begin(1e-6, false, 2);
  uint64_t First = Sizer.next(std::nullopt, 2);
  for (int Commit = 0; Commit < 50; ++Commit)
    Sizer.noteCommit(1000, 1e-3);
  uint64_t Grown = Sizer.next(std::nullopt, 2);
  EXPECT_GT(Grown, 10 * First);
  EXPECT_NEAR(double(Sizer.next(4000, 2)), 1000, 1);
  EXPECT_EQ(Sizer.next(7, 2), 7U);
  Sizer.noteConflict();
  EXPECT_LT(Sizer.next(std::nullopt, 2), Grown);
}

TEST(WaitAccount, StopsWaitingAfterALossThatNoGainCovers) {
  WaitAccount Fresh;
  EXPECT_TRUE(Fresh.allowsWaiting(0));
  Fresh.note(0.5, 0);
  EXPECT_FALSE(Fresh.allowsWaiting(4));
  EXPECT_TRUE(Fresh.allowsWaiting(30));

  WaitAccount Earned;
  Earned.note(0.3, 1.3);
  Earned.note(0.5, 0);
  EXPECT_TRUE(Earned.allowsWaiting(4));
}

TEST(Backoff, WaitsLongerAfterEachLoss) {
  Backoff Account;
  std::array<Seconds, 2> Waits{};
  for (Seconds &Wait : Waits) {
    Account.noteParallel(100, 0.01, 0.02);
    ASSERT_TRUE(Account.isLosing(0.005));
    Account.suspend(10, true);
    Account.noteSequential(100, 0.01);
    Wait = Account.resumesAt() - 10;
    Account.resume();
  }
  EXPECT_GT(Waits[0], 0.4);
  EXPECT_NEAR(Waits[1], 2 * Waits[0], 1e-9);
}

TEST(Backoff, ResumesAtOnceIfIterationsHadOnlyGrownLonger) {
  Backoff Account;
  Account.noteParallel(100, 0.01, 0.02);
  Account.suspend(10, false);
  EXPECT_GT(Account.resumesAt(), 10);
  Account.noteSequential(10, 0.004);
  EXPECT_EQ(Account.resumesAt(), 10);
}

} // namespace
