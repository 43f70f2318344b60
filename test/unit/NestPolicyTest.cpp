// Replays histories against the policy, the engine's judgement and a clock of the test's own.
#include "policy/NestPolicy.h"

#include <functional>
#include <gtest/gtest.h>

using namespace specc;

namespace {

/// What a loop does when it is tried at a given moment.
struct Behaviour {
  /// 1: all its tasks conflict.
  double Speedup = 1;
  bool SlavesAreReady = true;
};

struct Loop {
  LoopHistory Known;
  uint64_t Trips = 0;
  /// Of one iteration, outside the inner loop.
  Seconds Own = 0;
  Loop *Inner = nullptr;
  std::function<Behaviour(Seconds)> At;
  uint64_t OnSlaves = 0;
  uint64_t Unhooked = 0;
  /// The time of the copy without hooks, over that of the loop.
  double CostOfCopy = 0.8;
  unsigned Regions = 0;

  Seconds work() const { return Own + (Inner ? double(Inner->Trips) * Inner->work() : 0); }
};

Loop loopOf(uint64_t Trips, Seconds Own, bool Doubtful, double Speedup) {
  Loop Made{.Trips = Trips, .Own = Own, .At = [=](Seconds) { return Behaviour{Speedup}; }};
  Made.Known.Loop = {.Speculates = true, .Doubtful = Doubtful};
  return Made;
}

class Replay final : Circumstances {
public:
  /// Returns the speedup.
  double whole(Loop &Outermost) {
    enter(Outermost);
    return double(Outermost.Trips) * Outermost.work() / Clock;
  }

  double inTurn(std::vector<Loop> &Loops) {
    Seconds Work = 0;
    for (Loop &Each : Loops) {
      enter(Each);
      Work += double(Each.Trips) * Each.work();
    }
    return Work / Clock;
  }

private:
  bool canSweep() const override { return false; }
  bool canSpeculate() const override { return true; }
  bool canMasterCompute() const override { return true; }
  Seconds costOfStarting() const override { return 0.5e-3; }

  void iterate(Loop &Subject, uint64_t Count) {
    for (uint64_t Each = 0; Subject.Inner && Each < Count; ++Each)
      enter(*Subject.Inner);
    Clock += double(Count) * Subject.Own;
  }

  RegionOutcome region(Loop &Subject, const RegionTerms &Terms, uint64_t Left) {
    RegionOutcome Region;
    if (!Subject.At(Clock).SlavesAreReady)
      return Region;
    ++Subject.Regions;
    Subject.Known.noteStep(Region, 0, 0, costOfStarting());
    Clock += costOfStarting();
    while (Region.Iterations < Left && Region.Ending == Standing::Paying &&
           Subject.At(Clock).SlavesAreReady) {
      uint64_t Count = std::min(1 + uint64_t(1e-3 / Subject.work()), Left - Region.Iterations);
      double Speedup = Subject.At(Clock).Speedup;
      Seconds Work = double(Count) * Subject.work();
      if (uint32_t Word = 0; Speedup == 1)
        Subject.Known.Learnt.noteConflict({}, std::array{Patch::of(64, &Word, sizeof Word)});
      else
        Subject.Known.Learnt.noteCommit(true);
      Clock += Work / Speedup;
      Region.Iterations += Count;
      Subject.OnSlaves += Speedup > 1 ? Count : 0;
      Subject.Known.noteStep(Region, Count, Work, Work / Speedup);
      Region.Ending = Subject.Known.judge(Terms, Region, 0);
    }
    return Region;
  }

  void enter(Loop &Subject) {
    LoopPolicy Policy(All, Subject.Known, Subject.Trips, Clock);
    while (uint64_t Left = Subject.Trips - Policy.done()) {
      Decision Made = Policy.decide(Clock, *this);
      if (Made.Next == Decision::Original) {
        Policy.leave(Clock, false, 0);
        return iterate(Subject, Left);
      }
      if (Made.Next == Decision::OnSlaves) {
        RegionOutcome Region = region(Subject, Made.Terms, Left);
        Policy.noteRegion(Clock, Region);
        continue;
      }
      Policy.beginSequential(Clock, Made.Count);
      if (Policy.unhooks()) {
        Subject.Unhooked += std::min(Made.Count, Left);
        Clock += double(std::min(Made.Count, Left)) * Subject.work() * Subject.CostOfCopy;
      } else {
        iterate(Subject, std::min(Made.Count, Left));
      }
      Policy.endSequential(Clock, std::min(Made.Count, Left), false);
    }
    Policy.leave(Clock, true, 0);
  }

  Nest All;
  Seconds Clock = 0;
};

TEST(NestPolicy, KeepsALoopWhoseCounterConflictsOnce) {
  Loop Only = loopOf(20'000, 100e-6, false, 0);
  Only.At = [](Seconds Now) { return Behaviour{Now > 0.3 && Now < 0.3012 ? 1 : 1.9}; };
  EXPECT_GT(Replay().whole(Only), 1.85);
  EXPECT_EQ(Only.Regions, 1U);
}

TEST(NestPolicy, GivesTheCoresToTheInnerLoopIfTheOuterOneFails) {
  Loop Inner = loopOf(1000, 20e-6, true, 1.7);
  Loop Outer = loopOf(100, 0, false, 1);
  Outer.Inner = &Inner;
  EXPECT_GT(Replay().whole(Outer), 1.5);
  EXPECT_GT(Inner.OnSlaves, 85'000U);
}

TEST(NestPolicy, PrefersTheOuterLoopIfTheInnerOneCoversLittle) {
  Loop Inner = loopOf(1000, 10e-6, false, 1.9);
  Loop Outer = loopOf(100, 20e-3, true, 1.8);
  Outer.Inner = &Inner;
  EXPECT_GT(Replay().whole(Outer), 1.7);
  EXPECT_GT(Outer.OnSlaves, 90U);
}

TEST(NestPolicy, LeavesAPoorOuterLoopForABetterInnerOne) {
  Loop Inner = loopOf(1000, 20e-6, false, 1.9);
  Loop Outer = loopOf(200, 0, false, 1.2);
  Outer.Inner = &Inner;
  EXPECT_GT(Replay().whole(Outer), 1.65);
}

TEST(NestPolicy, FindsAPhaseThatPays) {
  Loop Only = loopOf(200'000, 100e-6, true, 0);
  Only.At = [](Seconds Now) { return Behaviour{Now < 2 ? 1 : 1.9}; };
  Replay().whole(Only);
  EXPECT_GT(Only.OnSlaves, 150'000U);
}

TEST(NestPolicy, SpendsLittleOnALoopThatNeverPays) {
  Loop Only = loopOf(100'000, 100e-6, true, 0.5);
  EXPECT_GT(Replay().whole(Only), 0.98);
  EXPECT_GT(Only.Regions, 0U);
}

TEST(NestPolicy, SpendsNoMoreOnManyLoopsThatNeverPay) {
  std::vector<Loop> Loops(100, loopOf(500, 100e-6, true, 0.3));
  EXPECT_GT(Replay().inTurn(Loops), 0.96);
  EXPECT_GT(std::ranges::count(Loops, 1U, &Loop::Regions), 2);
}

TEST(NestPolicy, ComesBackAfterASlaveIsLost) {
  Loop Only = loopOf(20'000, 100e-6, false, 0);
  Only.At = [](Seconds Now) { return Behaviour{1.9, Now < 0.3 || Now > 0.35}; };
  EXPECT_GT(Replay().whole(Only), 1.75);
  EXPECT_EQ(Only.Regions, 2U);
}

TEST(NestPolicy, DropsInnerHooksOnlyWhileTheirLoopsAreShort) {
  Loop Inner = loopOf(10, 1e-6, false, 1.9);
  Loop Outer = loopOf(100'000, 0, true, 1);
  Outer.Known.Loop = {.Unhooks = true};
  Outer.Inner = &Inner;
  Replay().whole(Outer);
  EXPECT_GT(Outer.Unhooked, 90'000U);
  EXPECT_LT(Outer.Unhooked, 99'000U);

  Inner.Trips = 100'000;
  Outer.Trips = 200;
  Outer.Known = {.Loop = {.Unhooks = true}};
  Outer.Unhooked = 0;
  EXPECT_GT(Replay().whole(Outer), 1.7);
  EXPECT_EQ(Outer.Unhooked, 0U);
}

TEST(NestPolicy, KeepsTheHooksIfTheCopyWithoutThemIsSlower) {
  Loop Inner = loopOf(10, 1e-6, false, 1.9);
  Loop Outer = loopOf(400'000, 0, true, 1);
  Outer.Known.Loop.Unhooks = true;
  Outer.Inner = &Inner;
  Outer.CostOfCopy = 1.2;
  EXPECT_GT(Replay().whole(Outer), 0.93);
  EXPECT_GT(Outer.Unhooked, 0U);
  EXPECT_LT(Outer.Unhooked, 100'000U);
}

struct Willing final : Circumstances {
  bool canSweep() const override { return true; }
  bool canSpeculate() const override { return true; }
  bool canMasterCompute() const override { return true; }
  Seconds costOfStarting() const override { return 0; }
};

TEST(NestPolicy, GoesOnInPlaceIfASlowSweepOnlyHadLongerIterations) {
  Nest All;
  LoopHistory Known{.Loop = {.Speculates = true, .Sweeps = true}, .PerIteration = 1e-3, .Timed = 1};
  LoopPolicy Policy(All, Known, 1000, 1);
  Decision Trial = Policy.decide(1, Willing());
  ASSERT_EQ(Trial.Next, Decision::InPlace);
  Seconds Work = 20e-3 * double(Trial.Count);
  Seconds Now = 1 + Work / 2;
  Policy.noteSweep(Now, Work / 2, {Trial.Count, Work});

  ASSERT_EQ(Policy.decide(Now, Willing()).Next, Decision::Sequential);
  Policy.beginSequential(Now, 1);
  Policy.endSequential(Now += 20e-3, 1, false);
  EXPECT_EQ(Policy.decide(Now, Willing()).Next, Decision::InPlace);
}

/// The share of a triangular loop's time that runs as a wavefront, if that has this speedup.
double shareInWavefront(double Speedup) {
  constexpr uint64_t Trips = 4000;
  Nest All;
  LoopHistory Known{.Loop = {.HasWavefront = true}};
  Seconds Now = 1;
  Seconds Reordered = 0;
  LoopPolicy Policy(All, Known, Trips, Now);
  while (Policy.done() < Trips) {
    Decision Made = Policy.decide(Now, Willing());
    uint64_t Left = Trips - Policy.done();
    uint64_t Count = Made.Next == Decision::Original ? Left : std::min(Made.Count, Left);
    Seconds Work = 1e-6 * double(Count) * (double(Policy.done()) + double(Count + 1) / 2);
    if (Made.Next == Decision::Wavefront) {
      Policy.noteReordered(Now += Work / Speedup, Work / Speedup, Made, {Count, Work});
      Reordered += Work;
    } else {
      Policy.beginSequential(Now, Count);
      Policy.endSequential(Now += Work, Count, false);
    }
  }
  return Reordered / (1e-6 * Trips * Trips / 2);
}

TEST(NestPolicy, JudgesAWavefrontFairlyWhileIterationsGrow) {
  EXPECT_GT(shareInWavefront(1.3), 0.95);
  EXPECT_LT(shareInWavefront(0.7), 0.05);
}

TEST(NestPolicy, ExcusesThePageFaultsThatSequentialIterationsHaveToo) {
  Nest All;
  LoopHistory Known{.Loop = {.Speculates = true}};
  LoopPolicy Policy(All, Known, 1000, 1);
  for (int Each = 0; Each < 20; ++Each) {
    Policy.beginSequential(1 + 10e-3 * Each, 1);
    Policy.endSequential(1 + 10e-3 * (Each + 1), 1, false, 4e-3);
  }
  Decision Made = Policy.decide(1.2, Willing());
  ASSERT_EQ(Made.Next, Decision::OnSlaves);
  EXPECT_NEAR(Made.Terms.FaultShare, 0.4, 0.01);
}

TEST(NestPolicy, MakesNoTrialInAShortRun) {
  Loop Only = loopOf(200, 100e-6, true, 1.9);
  Replay().whole(Only);
  EXPECT_EQ(Only.Regions, 0U);
}

} // namespace
