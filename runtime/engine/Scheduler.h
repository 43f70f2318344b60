// Decides which slave runs which range of the program, and when.
//
// A pure state machine: events in, actions out, and no clock, memory or network.
// Ranges have *positions* in program order and retire in that order. A range may
// be attempted many times, and each attempt has a number of its own.
#ifndef SPECC_RUNTIME_ENGINE_SCHEDULER_H
#define SPECC_RUNTIME_ENGINE_SCHEDULER_H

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
    Position Place = 0;
    TaskId Attempt = 0;
    unsigned Slave = 0;
  };

  /// How far finished ranges may pile up behind a long one, for each slave.
  static constexpr size_t WindowPerSlave = 16;

  /// How many attempts a slave holds at once. More than one hides latency.
  void setDepth(size_t Attempts) { Depth = Attempts; }
  void addSlave(unsigned Slave);
  void loseSlave(unsigned Slave);
  /// It gets no more until it has finished what it holds.
  void drain(unsigned Slave);
  size_t slaveCount() const { return Queues.size(); }
  std::vector<unsigned> slaves() const;
  size_t runningCount() const { return Running.size(); }
  /// For tasks that are not ranges of a loop. Slaves rely on the numbers rising.
  TaskId newAttempt() { return ++LastAttempt; }

  /// Whether one more range would start at once.
  bool hasRoom() const;
  Position append();
  /// Nothing if the attempt has been given up.
  std::optional<Position> finish(TaskId Attempt);
  std::optional<Position> positionOf(TaskId Attempt) const;
  /// The range must run again, from other inputs.
  void redo(Position Place);
  /// Forgets this range and all later ones.
  void dropFrom(Position Place);
  /// The oldest range, which must have finished, has been committed.
  void retire();
  /// The master runs the oldest range itself.
  void abandonOldest();

  bool empty() const { return Window.empty(); }
  Position oldest() const { return Oldest; }
  Position end() const { return Oldest + Window.size(); }
  bool isFinished(Position Place) const { return at(Place).Now == State::Finished; }
  /// Nothing unless the range is with a slave.
  std::optional<unsigned> slaveOf(Position Place) const;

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

  Ticket &at(Position Place) { return Window[Place - Oldest]; }
  const Ticket &at(Position Place) const { return Window[Place - Oldest]; }
  std::optional<unsigned> slaveFor(Position Place) const;
  size_t loadOf(unsigned Slave) const;
  void evictYoungest();
  /// Takes a running range off its slave.
  void release(Position Place);

  size_t Depth = 1;
  Position Oldest = 0;
  TaskId LastAttempt = 0;
  std::deque<Ticket> Window;
  /// For each slave, its ranges in the order in which it runs them.
  std::map<unsigned, std::vector<Position>> Queues;
  // Indices, so that no event costs time in proportion to the slaves.
  std::set<std::pair<size_t, unsigned>> SlavesByLoad;
  std::set<unsigned> Draining;
  std::set<Position> Waiting;
  std::unordered_map<TaskId, Position> Running;
  std::vector<Action> Actions;
};

} // namespace specc

#endif
