// One *region*: a stretch of a loop that runs on slaves. The master computes too (OwnShare.cpp), or
// only commits where it cannot. The life of a task, top to bottom:
//
//   extend     cut the next piece, once its inputs can be predicted
//   issue      send it to the slave that the scheduler chose
//   receive    note its forecast, its progress or its result
//   settle     when it is the oldest: commit it, redo it, or give it to the master
#ifndef SPECC_RUNTIME_MASTER_SPECULATION_H
#define SPECC_RUNTIME_MASTER_SPECULATION_H

#include "master/Gate.h"
#include "master/Pieces.h"
#include "master/Runtime.h"
#include "platform/LibraryState.h"
#include "platform/Signals.h"
#include "verify/Claims.h"

#include <set>

namespace specc {

struct RegionRequest {
  unsigned Block = 0;
  /// How many iterations precede it.
  uint64_t First = 0;
  char *Frame = nullptr;
  std::optional<uint64_t> Remaining;
  /// The streams that the loop has been seen to read.
  std::span<const Address> Inputs;
  /// How much time it may lose before it gives up.
  Seconds Allowance = 0;
  /// After this long it pauses, so that the sequential speed can be measured again.
  Seconds Term = 0;
  bool MasterComputes = false;
};

struct RegionResult {
  int Exit = SPECC_UNFINISHED;
  uint64_t Iterations = 0;
  /// The master must run this many next.
  uint64_t GivenBack = 0;
  /// A stream that needs a window, or 0.
  Address WantedInput = 0;
  /// It stopped because it did not pay.
  bool Lost = false;
  /// The cause was conflicts.
  bool Futile = false;
  /// It paused early, since it seemed to gain little.
  bool Poor = false;
  /// The master's own iterations did what no task could.
  bool Interrupted = false;
  /// Its tasks read ahead in a stream, which the master's own iterations would not record.
  bool PeeksAtInput = false;
};

class Speculation {
public:
  Speculation(Runtime &Shared, Profile &Known, ProgramState &State, const RegionRequest &Asked);
  Speculation(const Speculation &) = delete;
  Speculation &operator=(const Speculation &) = delete;
  ~Speculation() = default;

  RegionResult run();

  /// For the program's code, while the master runs it: a hook inside has fired,
  void silence(unsigned Block);
  /// or it is about to do what no task could.
  void interrupt();

private:
  bool begin();
  void end();
  void runOnSlavesAlone();
  void extend();
  uint64_t cutSoFar() const {
    return Pieces.empty() ? Done.Iterations : Pieces.back().First + Pieces.back().Count;
  }
  uint64_t nextCount() const;
  void forgetLostWords();
  void addInputs(TaskRequest &Request, size_t Index);
  void dispatch();
  bool wantsSubmaster() const;
  void issue(const Scheduler::Action &Start);
  Address takeLogSlot(unsigned Slave);
  void receive(const Message &Arrived);
  void receiveAll();
  void settleOldest();
  void settleConflict(const std::vector<Patch> &Stale);
  void settleEnding();
  void commitOldest();
  void watchOldest();
  void account(uint64_t Iterations, Seconds Duration);

  void runBesideSlaves();
  int runOwn(specc_task *Code, uint64_t Count);
  void compute(uint64_t Count);
  Pace::Backlog backlog() const;
  void awaitOldest(unsigned Slave);
  void meetOldest();
  void takeOver();
  bool runTail(const Piece &Subject);
  void accountBeside(uint64_t Iterations, Seconds Work);

  Piece &pieceAt(Position Where) { return Pieces[Where - Schedule.oldest()]; }
  void discardAttempt(Piece &Subject);
  void redo(Position Where);
  void dropFrom(Position Where);
  void giveBack(const std::string &Why);
  void scoreGuesses(bool ForecastWasRight);
  /// Returns the slave's time.
  Seconds noteSpan(const Piece &Subject, Activity What);
  Predictors predictors() const { return Known.Advice.Enabled.value_or(Shared.Config.Enabled); }

  Runtime &Shared;
  Scheduler &Schedule;
  const specc_block &Loop;
  Profile &Known;
  Strategy &Learnt;
  HotLines &Hot;
  BlockStatistics &Counts;
  ProgramState &State;
  RegionRequest Asked;

  BlockedSignals Deferred = BlockedSignals::handled();
  LibraryState Library{State};
  Streams Files;
  Gate Judge{Shared.Space, Shared.Slaves, Files, State};

  ClaimAudit Audit{Asked.Block};

  std::deque<Piece> Pieces;
  /// The reads of the last conflict, which doom any other task that made them.
  std::vector<Patch> KnownStale;
  /// The finished attempts that left the loop or failed. Nothing after them is likely to count.
  std::set<TaskId> Endings;
  std::set<Address> LogSlots;
  uint64_t LongestLog = 0;
  RegionResult Done;
  /// No more pieces are cut.
  bool Draining = false;
  bool Over = false;
  /// The tasks that the master has come to.
  size_t Met = 0;
  /// The hooks inside that have been turned off, and their countdowns.
  std::vector<std::pair<unsigned, long>> Silenced;

  Seconds StartedAt = now();
  Seconds AccountedTo = StartedAt;
  /// Since the last commit.
  Seconds Idle = 0;
  Seconds NextCheck = 0;
  Seconds DrainBy = 0;
  Seconds SlaveTime = 0;
  size_t Commits = 0;
  size_t IdleSlaves = 0;
  /// How much slower tasks are than the sequential loop, at best so far.
  double Overhead = 1e9;
};

} // namespace specc

#endif
