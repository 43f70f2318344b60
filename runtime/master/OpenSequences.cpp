// Shares the slaves among the sequences that the master is in.
#include "master/StageSpeculator.h"

#include <algorithm>

namespace specc {

bool OpenSequences::holdSlaves() const {
  return std::ranges::any_of(Open, [](const StageSpeculator *Each) {
    return std::ranges::any_of(Each->Attempts,
                               [&](const auto &One) { return !Each->resultOf(One.first); });
  });
}

void OpenSequences::awaitSlaves() {
  constexpr Seconds Patience = 0.2;
  for (Seconds Limit = now() + Patience; holdSlaves() && now() < Limit; attend())
    Slaves.wait(1e-3);
}

void OpenSequences::attend() {
  constexpr Seconds StartPatience = 60;
  if (!holdSlaves() && (std::ranges::none_of(Open, &StageSpeculator::wantsSlaves) ||
                        !Slaves.ready(Config.forced() ? StartPatience : 0)))
    return;
  Slaves.Space.noteChange();
  while (std::optional<Message> Arrived = Slaves.receive())
    for (StageSpeculator *Each : Open)
      Each->Tasks.receive(*Arrived);

  std::vector<unsigned> Alive = Slaves.Schedule.slaves();
  std::vector<unsigned> Free = Alive;
  bool MasterWorks = Open.back()->isOnMaster() && !Config.forced();
  long Cores = long(Alive.size()) - (MasterWorks ? 1 : 0);
  for (StageSpeculator *Each : Open) {
    if (now() > Each->NextReview)
      Each->review();
    for (const auto &[Id, Node] : Each->Tree.nodes()) {
      if (Node.Now != Futures::State::Running)
        continue;
      if (std::ranges::find(Alive, Node.Slave) == Alive.end()) {
        Each->squash(Id);
      } else {
        std::erase(Free, Node.Slave);
        Cores -= Each->stageOf(Id).heavy;
      }
    }
  }
  // The outermost first, whose stages are the largest.
  for (StageSpeculator *Each : Open)
    Each->plan(Free, Cores);
  Slaves.lendIdleSlaves(MasterWorks);
}

void OpenSequences::attendIfDue() {
  constexpr Seconds Period = 1e-3;
  if (now() > AttendedAt + Period) {
    attend();
    AttendedAt = now();
  }
}

} // namespace specc
