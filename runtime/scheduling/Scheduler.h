// Decides which slave runs which piece of the program, and when.
//
// A pure state machine: events in, actions out, and no clock, memory or network.
// Pieces have *positions* in program order and retire in that order. A piece may
// be attempted many times, and each attempt has a number of its own.
#ifndef SPECC_RUNTIME_SCHEDULING_SCHEDULER_H
#define SPECC_RUNTIME_SCHEDULING_SCHEDULER_H

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

namespace specc {

using Position = uint64_t;
using TaskId = uint64_t;

class Scheduler {
public:
  struct Action {
    enum class Kind : uint8_t { Start, Cancel };

    Kind What = Kind::Start;
    Position Piece = 0;
    TaskId Attempt = 0;
    unsigned Slave = 0;
  };

  /// How far finished pieces may pile up behind a long one, for each slave.
  static constexpr size_t WindowPerSlave = 16;

  /// How many attempts a slave holds at once. More than one hides latency.
  void setDepth(size_t Attempts) { Depth = Attempts; }
  void addSlave(unsigned Slave);
  void loseSlave(unsigned Slave);
  size_t slaveCount() const { return Queues.size(); }
  std::vector<unsigned> slaves() const;
  size_t runningCount() const { return Running.size(); }
  /// For tasks that are not pieces of a loop. Slaves rely on the numbers rising.
  TaskId newAttempt() { return ++LastAttempt; }

  /// Whether one more piece would start at once.
  bool hasRoom() const;
  Position append();
  /// Nothing if the attempt has been given up.
  std::optional<Position> finish(TaskId Attempt);
  std::optional<Position> pieceOf(TaskId Attempt) const;
  /// The piece must run again, from other inputs.
  void redo(Position Piece);
  /// Forgets this piece and all later ones.
  void dropFrom(Position Piece);
  /// The oldest piece, which must have finished, has been committed.
  void retire();
  /// The master runs the oldest piece itself.
  void abandonOldest();

  bool empty() const { return Window.empty(); }
  Position oldest() const { return Oldest; }
  Position end() const { return Oldest + Window.size(); }
  bool isFinished(Position Piece) const { return at(Piece).Now == State::Finished; }
  /// Nothing unless the piece is with a slave.
  std::optional<unsigned> slaveOf(Position Piece) const;

  /// What must now be sent, in order.
  std::vector<Action> takeActions();

private:
  enum class State : uint8_t { Waiting, Running, Finished };
  struct Ticket {
    State Now = State::Waiting;
    TaskId Attempt = 0;
    /// Of its latest attempt.
    std::optional<unsigned> Slave;
  };

  Ticket &at(Position Piece) { return Window[Piece - Oldest]; }
  const Ticket &at(Position Piece) const { return Window[Piece - Oldest]; }
  std::optional<unsigned> slaveFor(Position Piece) const;
  void evictYoungest();
  /// Takes a running piece off its slave.
  void release(Position Piece);

  size_t Depth = 1;
  Position Oldest = 0;
  TaskId LastAttempt = 0;
  std::deque<Ticket> Window;
  /// For each slave, its pieces in the order in which it runs them.
  std::map<unsigned, std::vector<Position>> Queues;
  // Indices, so that no event costs time in proportion to the slaves.
  std::set<std::pair<size_t, unsigned>> SlavesByLoad;
  std::set<Position> Waiting;
  std::unordered_map<TaskId, Position> Running;
  std::vector<Action> Actions;
};

} // namespace specc

#endif
