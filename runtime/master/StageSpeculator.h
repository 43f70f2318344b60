// One entry of a sequence, whose later stages run on slaves while the master runs the oldest
// itself. As a source of tasks it starts what the tree of futures finds ready, with the results of
// its ancestors as inputs, and claims each task when it is the root.
//
// The slaves see the master's half-done work. That can only fail a task, since the
// gate compares values once the master has finished.
#ifndef SPECC_RUNTIME_MASTER_STAGESPECULATOR_H
#define SPECC_RUNTIME_MASTER_STAGESPECULATOR_H

#include "engine/Accounts.h"
#include "engine/Futures.h"
#include "master/Gate.h"
#include "policy/NestPolicy.h"
#include "policy/StagePolicy.h"

namespace specc {

struct SequenceRecord {
  /// By depth, then by stage.
  std::map<unsigned, std::vector<StageHistory>> Stages;
  BranchPredictor Branches;
  WaitAccount Waits;
  /// By stage, from the hints.
  std::optional<std::map<unsigned, double>> Priorities;
  /// The entries that are being driven.
  unsigned Depth = 0;
  /// If forced, all so far. Otherwise those that the hook was last told to pass over.
  uint64_t Entries = 0;
  Seconds LookedAt = 0;
};

class StageSpeculator;

/// The sequences that the master is in, which share the slaves.
struct OpenSequences {
  const Settings &Config;
  const Hints &Advice;
  Cluster &Slaves;
  Nest &Loops;
  Chaos &Mischief;
  Accounts &Books;
  /// The outermost first.
  std::vector<StageSpeculator *> Open;
  Seconds AttendedAt = 0;

  /// Takes results in, and gives idle slaves work.
  void attend();
  void attendIfDue();
  bool holdSlaves() const;
  /// Gives their tasks a moment to finish. One on a wrong guess may never do so.
  void awaitSlaves();
};

class StageSpeculator final : TaskSource {
public:
  StageSpeculator(OpenSequences &All, unsigned Id, char *Frame, SequenceRecord &Record,
                  ProgramState &State);
  StageSpeculator(const StageSpeculator &) = delete;
  StageSpeculator &operator=(const StageSpeculator &) = delete;
  ~StageSpeculator() override;

  /// Returns the exit.
  int run();
  /// The running stage has refined this value far enough for later ones to start.
  bool guessFromEarlyValue(const void *Value, size_t Size);

private:
  friend OpenSequences;
  using NodeId = Futures::NodeId;

  struct Attempt {
    TaskId Id = 0;
    bool Ahead = false;
    bool OnGuess = false;
    bool Overtook = false;
    bool Survived = false;
  };

  void onProgress(const Task &Running, std::span<const Patch> Reads) override;
  void onResult(const Task &Finished) override;
  void onEnd(const Task &Ended, bool Committed) override { All.Books.noteEnd(Ended, Committed); }

  const specc_stage &stageOf(NodeId Id) const { return Block.stages[Tree[Id].Stage]; }
  /// Null unless it has finished.
  const TaskResult *resultOf(NodeId Id) const;
  bool isOnMaster() const { return Tree[Tree.root()].Now == Futures::State::OnMaster; }
  bool wantsSlaves() const;
  Seconds gainInsideRoot() const;
  uint64_t stagesNotWorthATask() const;

  void plan(std::vector<unsigned> &Free, long &Cores);
  void dispatch();
  void issue(const Scheduler::Action &Start);
  std::vector<Patch> inputsOf(NodeId Id) const;
  bool isRefuted(NodeId Id, std::span<const Patch> Reads);
  void review();
  void squash(NodeId Id);
  void discard(NodeId Id);

  std::optional<unsigned> claim();
  std::optional<unsigned> commitRoot();
  unsigned runRoot();
  void advance(unsigned Next);

  OpenSequences &All;
  unsigned BlockId;
  const specc_block &Block;
  char *Frame;
  BranchPredictor &Branches;
  WaitAccount &Waits;
  bool Outermost;
  std::vector<StageHistory> &Known;
  std::vector<BlockStatistics> &Counts;
  ProgramState &State;
  Futures Tree;
  Streams Files;
  Gate Memory{All.Slaves, Files, State, BlockId};
  size_t ArenaSize = 4 * MiB;
  Engine Tasks{*this, All.Slaves, Memory, All.Mischief, ArenaSize};
  std::map<NodeId, Attempt> Attempts;
  /// The root's value, from `guessFromEarlyValue`.
  std::vector<Patch> Early;

  /// Of the stage that the master is running, or ran last.
  Seconds RootStartedAt = now();
  UsualStages Usual;
  Nest::Totals AtRootStart;
  Seconds NextReview = 0;
  /// The work that slaves have done for it, and the time that the master waited.
  Seconds Gained = 0;
  Seconds Waited = 0;
};

} // namespace specc

#endif
