#include "Simulate/Model.h"
#include "Simulate/Simulator.h"
#include "telemetry/Timeline.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace specc::trace {
namespace {

constexpr uint64_t Word = 4096;

/// A loop of 4000 iterations of 1 ms. All read a word that every `Period`th one changes.
Trace loopWith(uint64_t Period, const Need &Read = {Word, 1, false, true}) {
  Trace Run{.Length = 4, .Workers = 1, .Blocks = {Block{.Tracked = true}}};
  Run.Tree = Node{.Total = 4, .Children = {{.Total = 4, .Chunks = {{4000, 4}}}}};
  Sample &Seen = Run.Samples.emplace_back(Sample{.Native = {{4000, 4}}});
  for (uint64_t Task = 0; Task <= 400; ++Task) {
    Need Own = Read;
    Own.Distance += Task % Period;
    Seen.Tasks.push_back({.Count = 1, .Tracked = 1e-3, .Head = 1e-3, .Needs = {Own}});
  }
  return Run;
}

Simulation onEight(const Trace &Run) { return simulate(Run, {.Slaves = 8}); }

TEST(Simulator, SquashesFollowFromTheDependences) {
  Simulation Free = onEight(loopWith(1, {Word, 1'000'000}));
  Simulation Seldom = onEight(loopWith(200));
  EXPECT_EQ(Free.Loops[0].Squashed, 0U);
  EXPECT_GT(Free.Speedup, 7);
  EXPECT_GT(Seldom.Loops[0].Squashed, 10U);
  EXPECT_GT(Seldom.Speedup, 1.5);
  EXPECT_LT(Seldom.Speedup, Free.Speedup);
  EXPECT_EQ(onEight(loopWith(1)).Speedup, 1);
}

TEST(Simulator, ThePredictorsUntieAStride) {
  Trace Run = loopWith(1);
  for (uint64_t Step = 0; Step < 48; ++Step)
    Run.Samples[0].Series[Word].push_back(7 * Step);
  EXPECT_GT(onEight(Run).Speedup, 7);
  EXPECT_EQ(
      simulate(Run, {.Slaves = 8, .Advice = {.Enabled = Predictors{.Stride = false}}}).Speedup, 1);
}

TEST(Simulator, TheStrategyBringsInAForecastOrATail) {
  Trace Run = loopWith(1, {Word, 1, true, true});
  Run.Blocks[0]->Forecast = true;
  EXPECT_TRUE(onEight(Run).Loops[0].Forecasts);
  Run = loopWith(1, {Word, 1, false, false});
  Run.Blocks[0]->Tail = true;
  EXPECT_TRUE(onEight(Run).Loops[0].Splits);
}

TEST(Simulator, LatencyCosts) {
  Trace Run = loopWith(200);
  EXPECT_LT(simulate(Run, {.Slaves = 8, .Remote = true, .Latency = 5e-3}).Speedup,
            simulate(Run, {.Slaves = 8, .Remote = true}).Speedup);
}

TEST(Model, RecoversItsFactors) {
  std::vector<Point> Curve;
  for (unsigned Slaves : {1, 2, 8, 32, 128})
    Curve.push_back({Slaves, 1.1 * 50 / Slaves + 3 * 0.2 + Slaves * 1e-3});
  Model Fitted = fitModel(50, 0.2, Curve).value();
  EXPECT_NEAR(Fitted.C1, 1.1, 1e-6);
  EXPECT_NEAR(Fitted.CInfinity, 3, 1e-6);
  EXPECT_NEAR(Fitted.Ts, 1e-3, 1e-9);
  EXPECT_NEAR(Fitted.Fit, 1, 1e-9);
  Curve[1].Time *= 2;
  EXPECT_LT(fitModel(50, 0.2, Curve).value().Fit, 0.9);
}

TEST(Timeline, StaysSmallOverAMillionTasks) {
  Timeline Events(true);
  for (unsigned Task = 0; Task < 1'000'000; ++Task)
    Events.note(1 + Task % 2, {Task % 7 == 0 ? Activity::Squashed : Activity::Committed, 0, 0,
                               Task * 1e-3, Task * 1e-3 + 2e-3});
  EXPECT_LE(std::ranges::count(Events.spansAsJson(0), '\n'), 10'000);
}

TEST(Hints, MatchByFileNameAndRejectWhatTheyDoNotKnow) {
  auto Parsed =
      std::get<Hints>(Hints::parse("specc hints 1\nloop \"a/b c.c:3\" tail task-time=0.5\nend"));
  EXPECT_EQ(Parsed.find("loop", "\"elsewhere/b c.c:3\"").TaskTime, 0.5);
  EXPECT_TRUE(Parsed.find("loop", "\"b c.c:3\"").Tail);
  EXPECT_FALSE(Parsed.find("loop", "\"b c.c:4\"").Tail);
  EXPECT_EQ(std::get<std::string>(Hints::parse("specc hints 1\nloop \"a.c:3\" task-time=nan\nend")),
            "line 2: cannot understand 'task-time=nan'");
}

} // namespace
} // namespace specc::trace
