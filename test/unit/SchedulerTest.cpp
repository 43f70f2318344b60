#include "engine/Scheduler.h"

#include <gtest/gtest.h>
#include <random>

using namespace specc;
using Kind = Scheduler::Action::Kind;

namespace {

Scheduler withSlaves(unsigned Count) {
  Scheduler Schedule;
  for (unsigned Slave = 0; Slave < Count; ++Slave)
    Schedule.addSlave(Slave);
  return Schedule;
}

TEST(Scheduler, ALongPieceDoesNotStallThoseBehindIt) {
  Scheduler Schedule = withSlaves(2);
  Schedule.append();
  Schedule.takeActions();
  size_t Finished = 0;
  for (; Schedule.hasRoom(); ++Finished) {
    Schedule.append();
    Schedule.finish(Schedule.takeActions().at(0).Attempt);
  }
  EXPECT_EQ(Finished, 2 * Scheduler::WindowPerSlave - 1);
  EXPECT_FALSE(Schedule.isFinished(0));
}

TEST(Scheduler, TheOldestEvictsTheYoungestAndSparesTheRest) {
  Scheduler Schedule = withSlaves(2);
  for (int Piece = 0; Piece < 3; ++Piece)
    Schedule.append();
  Schedule.finish(Schedule.takeActions().at(0).Attempt);
  TaskId Youngest = Schedule.takeActions().at(0).Attempt;

  Schedule.redo(0);
  std::vector<Scheduler::Action> Actions = Schedule.takeActions();
  ASSERT_EQ(Actions.size(), 2U);
  EXPECT_EQ(Actions[0].What, Kind::Cancel);
  EXPECT_EQ(Actions[0].Attempt, Youngest);
  EXPECT_EQ(Actions[1].Place, 0U);
  EXPECT_TRUE(Schedule.slaveOf(1));
  EXPECT_FALSE(Schedule.finish(Youngest));
}

/// Slaves that finish in any order, with wrong guesses, attempts that never end
/// until they are cancelled, and losses.
class Weather {
public:
  explicit Weather(unsigned Seed) : Dice(Seed), Queues(1 + Dice() % 6) {
    Schedule = withSlaves(Queues.size());
    Schedule.setDepth(1 + Dice() % 3);
  }

  void step() {
    if (Schedule.hasRoom())
      Schedule.append();
    obey();
    unsigned Slave = Dice() % Queues.size();
    if (Dice() % 500 == 0 && Schedule.slaveCount() > 1) {
      Schedule.loseSlave(Slave);
      Queues[Slave].clear();
    } else if (!Queues[Slave].empty() && !Queues[Slave].front().Endless) {
      EXPECT_TRUE(Schedule.finish(Queues[Slave].front().Attempt));
      Queues[Slave].pop_front();
    }
    settle();
    EXPECT_LE(Schedule.end() - Schedule.oldest(), Scheduler::WindowPerSlave * Queues.size());
  }

  std::vector<Position> Retired;

private:
  struct Job {
    TaskId Attempt;
    bool Endless;
  };

  void obey() {
    for (const Scheduler::Action &Next : Schedule.takeActions()) {
      std::deque<Job> &Queue = Queues[Next.Slave];
      if (Next.What == Kind::Start)
        Queue.push_back({Next.Attempt, Next.Place != Schedule.oldest() && Dice() % 10 == 0});
      else
        std::erase_if(Queue, [&](const Job &Each) { return Each.Attempt == Next.Attempt; });
    }
  }

  void settle() {
    if (Schedule.empty())
      return;
    Position Oldest = Schedule.oldest();
    if (std::optional<unsigned> Slave = Schedule.slaveOf(Oldest)) {
      // A slave reports only on the attempt that it is running.
      const Job &Running = Queues[*Slave].front();
      if (Running.Endless && Schedule.positionOf(Running.Attempt) == Oldest)
        Schedule.redo(Oldest);
    } else if (Schedule.isFinished(Oldest) && Dice() % 8 == 0) {
      Schedule.dropFrom(Oldest + Dice() % 2);
    } else if (Schedule.isFinished(Oldest)) {
      Retired.push_back(Oldest);
      Schedule.retire();
    }
  }

  std::mt19937 Dice;
  std::vector<std::deque<Job>> Queues;
  Scheduler Schedule;
};

TEST(Scheduler, RetiresInOrderAndTerminatesWhateverHappens) {
  constexpr size_t Pieces = 200;
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    Weather Run(Seed);
    for (int Step = 0; Step < 200'000 && Run.Retired.size() < Pieces; ++Step)
      Run.step();
    ASSERT_EQ(Run.Retired.size(), Pieces) << "seed " << Seed;
    for (Position Piece = 0; Piece < Pieces; ++Piece)
      ASSERT_EQ(Run.Retired[Piece], Piece) << "seed " << Seed;
  }
}

} // namespace
