#include "policy/Pace.h"

#include <algorithm>
#include <cmath>

namespace specc {

void Pace::begin(Seconds Measured, bool Doubtful) {
  // Iterations may have changed since the last region. The cost of tracking them is likelier to
  // stay.
  double Cost = Own.Weight != 0 ? std::max(onSlave() / onMaster(), 1.0)
                : Doubtful      ? HighTrackingCost
                                : UsualTrackingCost;
  // Of little weight, so that the first measurements replace them.
  Own = Alone = {Measured, 1};
  Tasks = {0.1 * Cost * Measured, 0.1};
  Lead = std::clamp(Lead, LeastLead, 2 * FirstLead);
}

Pace::Cut Pace::next(Backlog Ahead, uint64_t Wanted, std::optional<uint64_t> Left) const {
  Seconds Master = onMaster();
  Seconds Slave = onSlave();
  // By how much the master would come too early for an empty task.
  Seconds Early = Ahead.OfSlave + Lead - double(Ahead.GapIterations) * Master -
                  double(Ahead.Tasks) * Commits.mean();
  // The master may wait for part of an iteration, but has one to run before the first task.
  auto GapFor = [&](uint64_t Count) {
    return uint64_t(std::clamp(std::round((Early + double(Count) * Slave) / Master),
                               Ahead.Tasks == 0 ? 1.0 : 0.0, 1e18));
  };
  if (!Left || GapFor(Wanted) + Wanted <= *Left)
    return {GapFor(Wanted), Wanted};
  // Both end together, so the lead is of no more use.
  Early -= Lead - std::min(Lead, FirstLead / 2);
  double Count = std::round((double(*Left) * Master - Early) / (Master + Slave));
  auto Last = uint64_t(std::clamp(Count, 0.0, double(std::min(Wanted, *Left))));
  if (Last == 0 || (Last == *Left && Ahead.Tasks == 0))
    return {};
  return {*Left - Last, Last};
}

bool Pace::isWorthCuttingAgain(uint64_t InGaps, uint64_t InTasks, size_t Slaves) const {
  double Help = double(Slaves) / std::max(onSlave() / onMaster(), 1.0);
  return double(InGaps) * onMaster() * Help / (1 + Help) >
         double(InTasks) * onMaster() + Lead + RemoteDelay;
}

Seconds Pace::patience(Seconds Running, uint64_t Done, uint64_t Step) const {
  Seconds InStep = std::max(Running - double(Done) * onSlave(), 0.0);
  Seconds Saved = double(Done + Step) * onMaster();
  if (double(Step) * onSlave() - InStep > Saved)
    return 0;
  // A step that is long for the slave would be long for the master too.
  return std::max(Saved, (Saved + InStep) / std::max(onSlave() / onMaster() - 1, 0.25));
}

void Pace::noteOwn(uint64_t Iterations, Seconds Duration, Seconds Work) {
  Own.add(Duration, double(Iterations));
  Alone.add(Work, double(Iterations));
}
void Pace::noteTask(uint64_t Iterations, Seconds Duration) {
  Tasks.add(Duration, double(Iterations));
}
void Pace::noteUnfinished(uint64_t Iterations, Seconds Duration) {
  if (Duration > double(Iterations) * onSlave())
    noteTask(Iterations, 2 * Duration);
}
void Pace::noteCommit(Seconds Duration) { Commits.add(Duration, 1); }

void Pace::noteArrival(Seconds Length, Seconds Waited, bool InTime) {
  Lead = std::clamp(InTime ? 0.9 * Lead + Waited : 2 * Lead + Waited, LeastLead,
                    2 * Length + 4 * FirstLead);
}

} // namespace specc
