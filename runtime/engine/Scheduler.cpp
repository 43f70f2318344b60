#include "engine/Scheduler.h"

#include <algorithm>
#include <utility>

namespace specc {

size_t Scheduler::loadOf(unsigned Slave) const {
  return Draining.contains(Slave) ? SIZE_MAX : Queues.at(Slave).size();
}

void Scheduler::addSlave(unsigned Slave) {
  Queues.try_emplace(Slave);
  SlavesByLoad.emplace(loadOf(Slave), Slave);
}

void Scheduler::drain(unsigned Slave) {
  if (!Queues.contains(Slave) || Queues[Slave].empty())
    return;
  SlavesByLoad.erase({loadOf(Slave), Slave});
  Draining.insert(Slave);
  SlavesByLoad.emplace(loadOf(Slave), Slave);
}

void Scheduler::loseSlave(unsigned Slave) {
  while (!Queues[Slave].empty()) {
    redo(Queues[Slave].back());
    Actions.pop_back(); // Nobody is there to cancel it.
  }
  Queues.erase(Slave);
  SlavesByLoad.erase({0, Slave});
}

std::vector<unsigned> Scheduler::slaves() const {
  std::vector<unsigned> All;
  All.reserve(Queues.size());
  for (const auto &[Slave, Queue] : Queues)
    All.push_back(Slave);
  return All;
}

bool Scheduler::hasRoom() const {
  return Window.size() < WindowPerSlave * Queues.size() && Waiting.empty() &&
         SlavesByLoad.begin()->first < Depth;
}

Position Scheduler::append() {
  Waiting.insert(end());
  Window.emplace_back();
  return end() - 1;
}

std::optional<Position> Scheduler::positionOf(TaskId Attempt) const {
  auto Found = Running.find(Attempt);
  return Found == Running.end() ? std::nullopt : std::optional(Found->second);
}

std::optional<unsigned> Scheduler::slaveOf(Position Place) const {
  return at(Place).Now == State::Running ? at(Place).Slave : std::nullopt;
}

void Scheduler::release(Position Place) {
  unsigned Slave = *at(Place).Slave;
  std::vector<Position> &Queue = Queues[Slave];
  SlavesByLoad.erase({loadOf(Slave), Slave});
  std::erase(Queue, Place);
  if (Queue.empty())
    Draining.erase(Slave);
  SlavesByLoad.emplace(loadOf(Slave), Slave);
  Running.erase(at(Place).Attempt);
}

std::optional<Position> Scheduler::finish(TaskId Attempt) {
  std::optional<Position> Place = positionOf(Attempt);
  if (Place) {
    release(*Place);
    at(*Place).Now = State::Finished;
  }
  return Place;
}

void Scheduler::redo(Position Place) {
  Ticket &Entry = at(Place);
  if (Entry.Now == State::Running) {
    Actions.push_back({Action::Kind::Cancel, Place, Entry.Attempt, *Entry.Slave});
    release(Place);
  }
  Entry.Now = State::Waiting;
  Waiting.insert(Place);
}

void Scheduler::dropFrom(Position Place) {
  for (; end() > Place; Window.pop_back()) {
    redo(end() - 1);
    Waiting.erase(end() - 1);
  }
}

void Scheduler::retire() {
  Window.pop_front();
  ++Oldest;
}

void Scheduler::abandonOldest() {
  redo(Oldest);
  Waiting.erase(Oldest);
  retire();
}

std::optional<unsigned> Scheduler::slaveFor(Position Place) const {
  // The slave that ran it before has its data.
  if (std::optional<unsigned> Last = at(Place).Slave; Last && SlavesByLoad.contains({0, *Last}))
    return Last;
  // A range never waits behind a later one, which may be running on a wrong guess
  // and never end.
  for (auto [Load, Slave] : SlavesByLoad) {
    if (Load >= Depth)
      break;
    if (Load == 0 || Queues.at(Slave).back() < Place)
      return Slave;
  }
  return std::nullopt;
}

void Scheduler::evictYoungest() {
  auto Victim =
      std::ranges::max_element(Queues, {}, [](const auto &Entry) { return Entry.second.front(); });
  while (!Victim->second.empty())
    redo(Victim->second.back());
}

std::vector<Scheduler::Action> Scheduler::takeActions() {
  if (!Queues.empty() && Waiting.contains(Oldest) && !slaveFor(Oldest))
    evictYoungest();
  for (auto Next = Waiting.begin();
       Next != Waiting.end() && !Queues.empty() && SlavesByLoad.begin()->first < Depth;) {
    Position Place = *Next++;
    std::optional<unsigned> Slave = slaveFor(Place);
    if (!Slave)
      continue;
    std::vector<Position> &Queue = Queues[*Slave];
    SlavesByLoad.erase({Queue.size(), *Slave});
    Queue.push_back(Place);
    SlavesByLoad.emplace(Queue.size(), *Slave);
    at(Place) = {State::Running, ++LastAttempt, Slave};
    Running[LastAttempt] = Place;
    Waiting.erase(Place);
    Actions.push_back({Action::Kind::Start, Place, LastAttempt, *Slave});
  }
  return std::exchange(Actions, {});
}

} // namespace specc
