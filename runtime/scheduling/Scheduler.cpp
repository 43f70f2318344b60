#include "scheduling/Scheduler.h"

#include <algorithm>
#include <utility>

namespace specc {

void Scheduler::addSlave(unsigned Slave) { SlavesByLoad.emplace(Queues[Slave].size(), Slave); }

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

std::optional<Position> Scheduler::pieceOf(TaskId Attempt) const {
  auto Found = Running.find(Attempt);
  return Found == Running.end() ? std::nullopt : std::optional(Found->second);
}

std::optional<unsigned> Scheduler::slaveOf(Position Piece) const {
  return at(Piece).Now == State::Running ? at(Piece).Slave : std::nullopt;
}

void Scheduler::release(Position Piece) {
  unsigned Slave = *at(Piece).Slave;
  std::vector<Position> &Queue = Queues[Slave];
  SlavesByLoad.erase({Queue.size(), Slave});
  std::erase(Queue, Piece);
  SlavesByLoad.emplace(Queue.size(), Slave);
  Running.erase(at(Piece).Attempt);
}

std::optional<Position> Scheduler::finish(TaskId Attempt) {
  std::optional<Position> Piece = pieceOf(Attempt);
  if (Piece) {
    release(*Piece);
    at(*Piece).Now = State::Finished;
  }
  return Piece;
}

void Scheduler::redo(Position Piece) {
  Ticket &Entry = at(Piece);
  if (Entry.Now == State::Running) {
    Actions.push_back({Action::Kind::Cancel, Piece, Entry.Attempt, *Entry.Slave});
    release(Piece);
  }
  Entry.Now = State::Waiting;
  Waiting.insert(Piece);
}

void Scheduler::dropFrom(Position Piece) {
  for (; end() > Piece; Window.pop_back()) {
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

std::optional<unsigned> Scheduler::slaveFor(Position Piece) const {
  // The slave that ran it before has its data.
  if (std::optional<unsigned> Last = at(Piece).Slave; Last && SlavesByLoad.contains({0, *Last}))
    return Last;
  // A piece never waits behind a later one, which may be running on a wrong guess
  // and never end.
  for (auto [Load, Slave] : SlavesByLoad) {
    if (Load >= Depth)
      break;
    if (Load == 0 || Queues.at(Slave).back() < Piece)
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
    Position Piece = *Next++;
    std::optional<unsigned> Slave = slaveFor(Piece);
    if (!Slave)
      continue;
    std::vector<Position> &Queue = Queues[*Slave];
    SlavesByLoad.erase({Queue.size(), *Slave});
    Queue.push_back(Piece);
    SlavesByLoad.emplace(Queue.size(), *Slave);
    at(Piece) = {State::Running, ++LastAttempt, Slave};
    Running[LastAttempt] = Piece;
    Waiting.erase(Piece);
    Actions.push_back({Action::Kind::Start, Piece, LastAttempt, *Slave});
  }
  return std::exchange(Actions, {});
}

} // namespace specc
