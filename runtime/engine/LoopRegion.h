// A *region* is a stretch of a loop that runs on slaves. This is the source of its tasks: it cuts
// ranges of iterations, and settles each when it is the oldest. The master computes too
// (OwnShare.cpp), or only commits where it cannot.
//
// It knows no memory and no clock but through its interfaces, so the simulator runs it as well.
#ifndef SPECC_RUNTIME_ENGINE_LOOPREGION_H
#define SPECC_RUNTIME_ENGINE_LOOPREGION_H

#include "engine/Accounts.h"
#include "engine/IterationRange.h"
#include "policy/NestPolicy.h"

#include <set>

namespace specc {

/// The loop in the program.
class LoopBody {
public:
  struct OwnRun {
    uint64_t Iterations = 0;
    int Exit = SPECC_UNFINISHED;
    /// No task can follow it.
    bool EndsRegion = false;
    /// The part of its time that a sequential run would not have taken.
    Seconds Stalled = 0;
  };

  virtual ~LoopBody() = default;

  /// Distances are in iterations from the master.
  virtual bool canPredict(uint64_t Distance) = 0;
  virtual void addInputs(TaskRequest &Request, IterationRange &Subject,
                         const IterationRange *Previous, uint64_t Distance) = 0;
  virtual bool holds(Address /*Word*/, uint32_t /*Value*/) { return false; }
  virtual bool hasWindow(Address /*Stream*/) { return false; }
  virtual void noteReads(std::span<const Patch> /*Reads*/) {}
  virtual void noteStale(std::span<const Patch> /*Stale*/) {}
  /// False if the region must end.
  virtual bool noteForecast(std::span<const Patch> /*Written*/) { return true; }

  virtual OwnRun compute(uint64_t Count) = 0;
  /// Whether a master that only commits can run tails.
  virtual bool takesTails() { return false; }
  /// Untracked. False, with nothing done, if that could be wrong.
  virtual bool runTail(const Task &Head) = 0;
  /// Between steps. False if the region must end.
  virtual bool attend(uint64_t /*Done*/) { return true; }
};

struct RegionRequest {
  unsigned Block = 0;
  /// How many iterations precede it.
  uint64_t First = 0;
  std::optional<uint64_t> Remaining;
  RegionTerms Terms;
  bool Remote = false;
  /// Tasks are made whether or not they pay.
  bool Forced = false;
  /// Nothing: where they pay.
  std::optional<unsigned> Submasters;
  /// Tasks note where they touch memory.
  bool WantsCauses = false;
  /// If there are any: the tasks end after that many iterations each, and need no tracking.
  std::span<const uint64_t> ProvenEnds;
};

struct RegionResult {
  int Exit = SPECC_UNFINISHED;
  RegionOutcome Outcome;
  /// A stream that needs a window, or 0.
  Address WantedInput = 0;
};

class LoopRegion final : TaskSource {
public:
  struct Parts {
    LoopBody &Body;
    SlaveLink &Link;
    CommitTarget &Memory;
    Scheduler &Schedule;
    Chaos &Mischief;
    Accounts &Books;
  };

  LoopRegion(const Parts &Given, const specc_block &Loop, LoopHistory &Known,
             const RegionRequest &Asked);

  RegionResult run();
  /// Squashes all tasks, even from inside the master's own iterations.
  void abandon();

private:
  void onForecast(const Task &Running, std::span<const Patch> Written) override;
  void onProgress(const Task &Running, std::span<const Patch> Reads) override;
  void onResult(const Task &Finished) override;
  void onEnd(const Task &Ended, bool Committed) override;
  bool awaits(TaskId Id) const override { return !Over && Schedule.positionOf(Id); }

  void runOnSlavesAlone();
  void watchOldest();
  void accountAlone(uint64_t Iterations, Seconds Duration);
  void account(uint64_t Iterations, Seconds Work, Seconds Pending);
  Seconds invested() const;

  void extend();
  uint64_t nextCount() const;
  void dispatch();
  bool wantsSubmaster() const;
  TaskRequest tailOf(const Task &Head, TaskId Id) const;
  void issue(const Scheduler::Action &Start);
  void settleOldest();
  void settleConflict(const std::vector<Patch> &Stale);
  void scoreGuesses(bool ForecastWasRight);
  void commitOldest();
  void giveBack(const std::string &Why);
  void discard(IterationRange &Subject);
  void redo(Position Where);
  void dropAll();

  void runBesideSlaves();
  bool gapsIdleSlaves() const;
  void compute(uint64_t Count);
  Pace::Backlog backlog() const;
  void awaitOldest(unsigned Slave);
  void meetOldest();
  void takeOver();
  void runTail();
  void accountBeside(uint64_t Iterations, Seconds Work);

  bool masterComputes() const { return Asked.Terms.MasterComputes; }
  uint64_t done() const { return Result.Outcome.Iterations; }
  uint64_t cutSoFar() const { return Ranges.empty() ? done() : Ranges.back().end(); }
  std::optional<uint64_t> uncut() const;
  IterationRange &rangeAt(Position Where) { return Ranges[Where - Schedule.oldest()]; }

  LoopBody &Body;
  SlaveLink &Link;
  CommitTarget &Memory;
  Scheduler &Schedule;
  Chaos &Mischief;
  Accounts &Books;
  const specc_block &Loop;
  LoopHistory &Known;
  Strategy &Learnt;
  BlockStatistics &Counts;
  RegionRequest Asked;
  Engine Tasks;

  std::deque<IterationRange> Ranges;
  /// The reads of the last conflict, which doom any other task that made them.
  std::vector<Patch> KnownStale;
  /// The finished tasks that left the loop or failed. Nothing after them is likely to count.
  std::set<TaskId> Endings;
  RegionResult Result;
  /// No more ranges are cut.
  bool Draining = false;
  bool Over = false;
  bool Abandoned = false;
  /// The last task to be settled failed, and taught nothing.
  bool Failing = false;

  Seconds AccountedTo = Link.clock();
  /// Where the master computes: when each slave's tasks are due to end.
  std::map<unsigned, std::map<TaskId, Seconds>> DueAt;

  // Where it only commits.
  Seconds CommittedAt = AccountedTo;
  Seconds FetchedBefore = Link.fetchTime();
  Seconds NextCheck = 0;
  Seconds DrainBy = 0;
  Seconds SlaveTime = 0;
  size_t IdleSlaves = 0;
  /// How much slower tasks are than the sequential loop, at best so far.
  double Overhead = 1e9;
};

} // namespace specc

#endif
