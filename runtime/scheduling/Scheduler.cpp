#include "scheduling/Scheduler.h"

#include <algorithm>
#include <utility>

namespace specc {

void Scheduler::loseSlave(unsigned Slave) {
  for (Position Piece : Queues[Slave])
    at(Piece) = {};
  Queues.erase(Slave);
}

std::vector<unsigned> Scheduler::slaves() const {
  std::vector<unsigned> All;
  All.reserve(Queues.size());
  for (const auto &[Slave, Queue] : Queues)
    All.push_back(Slave);
  return All;
}

bool Scheduler::hasRoom() const {
  return Window.size() < WindowPerSlave * Queues.size() && slaveFor(end()) &&
         std::ranges::find(Window, State::Waiting, &Ticket::Now) == Window.end();
}

Position Scheduler::append() {
  Window.emplace_back();
  return end() - 1;
}

std::optional<Position> Scheduler::pieceOf(TaskId Attempt) const {
  auto Found = std::ranges::find(Window, Attempt, &Ticket::Attempt);
  if (Found == Window.end() || Found->Now != State::Running)
    return std::nullopt;
  return Oldest + (Found - Window.begin());
}

std::optional<unsigned> Scheduler::slaveOf(Position Piece) const {
  return at(Piece).Now == State::Running ? std::optional(at(Piece).Slave) : std::nullopt;
}

std::optional<Position> Scheduler::finish(TaskId Attempt) {
  std::optional<Position> Piece = pieceOf(Attempt);
  if (Piece) {
    std::erase(Queues[at(*Piece).Slave], *Piece);
    at(*Piece).Now = State::Finished;
  }
  return Piece;
}

void Scheduler::redo(Position Piece) {
  Ticket &Entry = at(Piece);
  if (Entry.Now == State::Running) {
    Actions.push_back({Action::Kind::Cancel, Piece, Entry.Attempt, Entry.Slave});
    std::erase(Queues[Entry.Slave], Piece);
  }
  Entry = {};
}

void Scheduler::dropFrom(Position Piece) {
  for (; end() > Piece; Window.pop_back())
    redo(end() - 1);
}

void Scheduler::retire() {
  Window.pop_front();
  ++Oldest;
}

/// A piece never waits behind a later one, which may be running on a wrong guess
/// and never end.
std::optional<unsigned> Scheduler::slaveFor(Position Piece) const {
  std::optional<unsigned> Best;
  size_t Shortest = Depth;
  for (const auto &[Slave, Queue] : Queues)
    if (Queue.size() < Shortest && (Queue.empty() || Queue.back() < Piece)) {
      Best = Slave;
      Shortest = Queue.size();
    }
  return Best;
}

void Scheduler::evictYoungest() {
  auto Victim =
      std::ranges::max_element(Queues, {}, [](const auto &Entry) { return Entry.second.front(); });
  while (!Victim->second.empty())
    redo(Victim->second.back());
}

std::vector<Scheduler::Action> Scheduler::takeActions() {
  for (Position Piece = Oldest; Piece < end() && !Queues.empty(); ++Piece) {
    if (at(Piece).Now != State::Waiting)
      continue;
    if (Piece == Oldest && !slaveFor(Piece))
      evictYoungest();
    if (std::optional<unsigned> Slave = slaveFor(Piece)) {
      at(Piece) = {State::Running, ++LastAttempt, *Slave};
      Queues[*Slave].push_back(Piece);
      Actions.push_back({Action::Kind::Start, Piece, LastAttempt, *Slave});
    }
  }
  return std::exchange(Actions, {});
}

} // namespace specc
