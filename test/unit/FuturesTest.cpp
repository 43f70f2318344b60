#include "engine/Futures.h"

#include <algorithm>
#include <bit>
#include <gtest/gtest.h>
#include <random>
#include <set>

using namespace specc;
using Kind = Scheduler::Action::Kind;
using State = Futures::State;

namespace {

specc_stage heavy(uint64_t Successors, uint64_t Needs = 0) {
  return {.heavy = 1, .successors = Successors, .needs = Needs, .may_need = Needs};
}

struct Machine {
  Machine(std::vector<specc_stage> Given, unsigned Slaves)
      : Stages(std::move(Given)), Tree(Stages, Branches, 0), Slaves(Slaves) {}

  /// The stages that start.
  std::vector<unsigned> plan() {
    std::vector<unsigned> Free;
    for (unsigned Slave = 0; Slave < Slaves; ++Slave)
      if (std::ranges::none_of(Tree.nodes(), [&](const auto &Each) {
            return Each.second.Now == State::Running && Each.second.Slave == Slave;
          }))
        Free.push_back(Slave);
    auto Cores = long(Free.size());
    Tree.plan(Free, Cores, [&] { return ++Attempts; });
    std::vector<unsigned> Started;
    for (const Scheduler::Action &Next : Tree.takeActions())
      if (Next.What == Kind::Start)
        Started.push_back(Tree[Next.Place].Stage);
    return Started;
  }

  Futures::NodeId nodeOf(unsigned Stage) const {
    return std::ranges::find(Tree.nodes(), Stage,
                             [](const auto &Each) { return Each.second.Stage; })
        ->first;
  }

  std::vector<specc_stage> Stages;
  BranchPredictor Branches;
  Futures Tree;
  unsigned Slaves;
  TaskId Attempts = 0;
};

using Started = std::vector<unsigned>;

TEST(Futures, AStageThatMustWaitHoldsUpOnlyItsDependents) {
  Machine Run({heavy(2), heavy(4, 1), heavy(8, 2), heavy(16)}, 4);
  EXPECT_EQ(Run.plan(), (Started{0, 3}));
  Run.Tree.finish(Run.Tree.root(), 1);
  EXPECT_EQ(Run.plan(), Started{1});
}

TEST(Futures, SurerWorkDisplacesTheOtherArm) {
  // 1 and 2 need 0, and 3 branches to 4 or 5.
  Machine Run({heavy(2), heavy(4, 1), heavy(8, 1), heavy(16 | 32), heavy(64), heavy(64)}, 4);
  EXPECT_EQ(Run.plan(), (Started{0, 3, 4, 5}));
  Run.Tree.finish(Run.Tree.root(), 1);
  EXPECT_EQ(Run.plan(), (Started{1, 2}));
  EXPECT_EQ(Run.Tree[Run.nodeOf(4)].Now, State::Running);
  EXPECT_EQ(Run.Tree[Run.nodeOf(5)].Now, State::Waiting);
}

TEST(BranchPredictor, OneSurpriseDoesNotTurnASureBranch) {
  BranchPredictor Buffer;
  for (unsigned Taken : {2, 2, 2, 1})
    Buffer.learn(0, Taken);
  EXPECT_EQ(Buffer.predict(0, 6).Target, 2U);
  Buffer.learn(0, 1);
  Buffer.learn(0, 1);
  EXPECT_EQ(Buffer.predict(0, 6).Target, 1U);
  EXPECT_FALSE(Buffer.predict(0, 6).isSure());
}

/// Random graphs, with tasks that finish in any order, take wrong turns, are lost,
/// or never end unless they are cancelled.
TEST(Futures, CommitsInOrderAndTerminatesWhateverHappens) {
  for (unsigned Seed = 0; Seed < 500; ++Seed) {
    std::mt19937_64 Dice(Seed);
    unsigned Count = 2 + Dice() % 22;
    std::vector<specc_stage> Stages;
    std::vector<unsigned> Truth;
    for (unsigned Stage = 0; Stage < Count; ++Stage) {
      auto Way = [&] { return std::min<unsigned>(Count, Stage + 1 + Dice() % 3); };
      Truth.push_back(Way());
      uint64_t Needs = Dice() & ((uint64_t(1) << Stage) - 1);
      Needs &= Dice();
      Stages.push_back(heavy(uint64_t(1) << Truth.back() | uint64_t(1) << Way(), Needs));
    }
    Machine Run(Stages, 1 + Dice() % 8);
    Run.Tree.Rule.Speculates = Seed % 5 != 0;

    unsigned Expected = 0;
    for (int Step = 0; Expected < Count; ++Step) {
      ASSERT_LT(Step, 100'000) << "seed " << Seed;
      Run.plan();
      ASSERT_LE(Run.Tree.nodes().size(), Futures::MostNodes);
      Futures::NodeId Root = Run.Tree.root();
      ASSERT_EQ(Run.Tree[Root].Stage, Expected) << "seed " << Seed;
      ASSERT_NE(Run.Tree[Root].Now, State::Waiting) << "seed " << Seed;
      std::set<unsigned> Busy;
      for (const auto &[Id, Each] : Run.Tree.nodes())
        ASSERT_TRUE(Each.Now != State::Running || Busy.insert(Each.Slave).second);

      auto [Id, Chosen] =
          *std::next(Run.Tree.nodes().begin(), long(Dice() % Run.Tree.nodes().size()));
      bool Endless = Chosen.Attempt % 7 == 0;
      if (Dice() % 20 == 0 || (Endless && Id == Root))
        Run.Tree.redo(Id);
      else if (Chosen.Now == State::Running && !Endless)
        Run.Tree.finish(Id, Dice() % 6 == 0 ? std::countr_zero(Stages[Chosen.Stage].successors)
                                            : Truth[Chosen.Stage]);
      if (Run.Tree[Root].Now == State::Finished && Run.Tree[Root].Next != Truth[Expected])
        Run.Tree.redo(Root);
      else if (Run.Tree[Root].Now == State::Finished)
        Run.Tree.advance(Expected = Truth[Expected], std::nullopt);
    }
    EXPECT_TRUE(Run.Tree.nodes().empty());
  }
}

} // namespace
