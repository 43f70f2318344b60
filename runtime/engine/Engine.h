// The life of a task, which is the same for a loop, a stage, a sub-master's child, a sample and a
// simulation:
//
//   issue -> receive -> validate -> commit
//     |         |          |
//     +---------+----------+------> squash
//
// A *source* chooses the tasks and their order. A *link* carries them to slaves. A *target* is the
// memory that they are validated against and committed into.
#ifndef SPECC_RUNTIME_ENGINE_ENGINE_H
#define SPECC_RUNTIME_ENGINE_ENGINE_H

#include "engine/Chaos.h"
#include "engine/Protocol.h"

#include <map>

namespace specc {

struct Task {
  unsigned Block = 0;
  unsigned Stage = 0;
  unsigned Slave = 0;
  /// Less its bulky parts, once it has been sent.
  TaskRequest Request;
  size_t ArenaWanted = 0;
  Seconds IssuedAt = 0;
  Seconds FinishedAt = 0;
  std::optional<TaskResult> Result;
};

class TaskSource {
public:
  virtual ~TaskSource() = default;

  // Any of these three may squash the task.
  virtual void onForecast(const Task &, std::span<const Patch> /*Written*/) {}
  virtual void onProgress(const Task &, std::span<const Patch> /*Reads*/) {}
  virtual void onResult(const Task &) {}

  virtual void onEnd(const Task &, bool /*Committed*/) {}
  /// False once it is no use waiting for the task.
  virtual bool awaits(TaskId) const { return true; }
};

class SlaveLink {
public:
  /// As a slave: the task runs at once in the master's own process, and is undone again.
  static constexpr unsigned Here = ~0U;

  struct Progress {
    Seconds StartedAt = 0;
    uint64_t Iterations = 0;
  };

  virtual ~SlaveLink() = default;

  virtual void start(unsigned Slave, TaskRequest &Request) = 0;
  virtual void cancel(unsigned Slave, TaskId Id) = 0;
  /// Asks what the task has read so far.
  virtual void check(unsigned Slave, TaskId Id) = 0;
  virtual std::optional<Message> receive() = 0;
  virtual void wait(Seconds Limit) = 0;

  virtual Seconds clock() const { return now(); }
  /// Has the task return what it has done, after its present step. Nothing if it has not begun,
  /// or is too far away to tell.
  virtual std::optional<Progress> hurry(unsigned /*Slave*/, TaskId) { return std::nullopt; }
  /// Fetches what the slave has kept back of the result.
  virtual void complete(unsigned /*Slave*/, const TaskRequest &, TaskResult &) {}
  /// How long the average slave has waited for the master's memory, over the whole run.
  virtual Seconds fetchTime() const { return 0; }
  /// Where a head can log without copying, or 0.
  virtual Address takeLogSlot(unsigned /*Slave*/) { return 0; }
  virtual void freeLogSlot(Address) {}
};

class CommitTarget {
public:
  virtual ~CommitTarget() = default;

  /// The first reads that no longer hold, cut down to the bytes that differ.
  virtual std::vector<Patch> staleReads(std::span<const Patch> Reads) = 0;
  /// For a task without stale reads: why what it did cannot count, or null.
  virtual const char *obstacleTo(const TaskResult & /*Result*/, const TaskResult * /*Head*/) {
    return nullptr;
  }
  /// Takes the arena over.
  virtual void commit(const TaskResult &Result, Extent Arena) = 0;

  /// Memory for a task to allocate from. Empty if there is none.
  virtual Extent lendArena(size_t /*Size*/) { return {}; }
  virtual void takeBack(Extent /*Arena*/) {}
};

constexpr const char *EntangledTail = "sets errno or uses a stream in both its head and its tail";

struct Verdict {
  enum Kind : uint8_t {
    Valid,
    Stale,      ///< See `Reads`.
    TryAgain,   ///< The next attempt gets a larger arena.
    TooLarge,   ///< It touched more than a task may. Its reads are not known.
    NeedsInput, ///< The result's `Detail` is a stream that has no window.
    Refused,    ///< Only the master can do it.
  };

  Kind Is = Valid;
  std::vector<Patch> Reads;
  std::string Why;
};

class Engine {
public:
  /// `ArenaSize` is 0 until a task allocates, and the engine raises it.
  Engine(TaskSource &Source, SlaveLink &Link, CommitTarget &Memory, Chaos &Mischief,
         size_t &ArenaSize)
      : Source(Source), Link(Link), Memory(Memory), Mischief(Mischief), ArenaSize(ArenaSize) {}

  void issue(Task New);
  /// Ignores what concerns no running task of this engine.
  void receive(const Message &Arrived);
  void receiveAll();
  /// Receives until the task has ended, or until that time.
  void await(TaskId Id, Seconds Limit);
  /// For a finished task, once all before it have been committed. A tail names its `Head`.
  Verdict validate(TaskId Id, TaskId Head = 0);
  /// Only for a valid task.
  TaskResult commit(TaskId Id);
  /// Does nothing if the task has ended already.
  void squash(TaskId Id);

  /// Whether the task ran out of arena, and the next will get a larger one.
  bool growArenaFor(const Task &Finished);
  const Task *find(TaskId Id) const;
  const Task &operator[](TaskId Id) const { return Tasks.at(Id); }

private:
  void end(Task &Subject, bool Committed);

  TaskSource &Source;
  SlaveLink &Link;
  CommitTarget &Memory;
  Chaos &Mischief;
  size_t &ArenaSize;
  std::map<TaskId, Task> Tasks;
};

} // namespace specc

#endif
