// One entry of a sequence, whose later stages run on slaves while the master runs
// the oldest itself. The life of a stage's task, top to bottom:
//
//   plan       start what the tree of futures finds ready
//   issue      send it, with the results of its ancestors as its inputs
//   receive    note its result, and squash the descendants that this refutes
//   claim      when it is the root: wait for it, and commit it if it passes the gate
//
// The slaves see the master's half-done work. That can only fail a task, since the
// gate compares values once the master has finished.
#ifndef SPECC_RUNTIME_MASTER_LOOKAHEAD_H
#define SPECC_RUNTIME_MASTER_LOOKAHEAD_H

#include "master/Runtime.h"
#include "scheduling/Futures.h"

namespace specc {

class Lookahead {
public:
  Lookahead(Runtime &Shared, unsigned Id, char *Frame, SequenceRecord &Record, ProgramState &State);
  Lookahead(const Lookahead &) = delete;
  Lookahead &operator=(const Lookahead &) = delete;
  ~Lookahead();

  /// Returns the exit.
  int run();
  /// The running stage has refined this value far enough for later ones to start.
  bool guessFromEarlyValue(const void *Value, size_t Size);

  /// For all open sequences: takes results in, and gives idle slaves work.
  static void attend(Runtime &Shared);
  static void attendIfDue(Runtime &Shared);
  static bool holdsSlaves(const Runtime &Shared);
  /// Gives their tasks a moment to finish. One on a wrong guess may never do so.
  static void awaitSlaves(Runtime &Shared);

private:
  using NodeId = Futures::NodeId;

  struct Attempt {
    TaskId Id = 0;
    Extent Arena;
    Seconds StartedAt = 0;
    unsigned Slave = 0;
    bool Ahead = false;
    bool OnGuess = false;
    bool Overtook = false;
    bool Survived = false;
    std::optional<TaskResult> Result;
    Seconds FinishedAt = 0;
  };

  const specc_stage &stageOf(NodeId Id) const { return Block.stages[Tree[Id].Stage]; }
  bool isOnMaster() const { return Tree[Tree.root()].Now == Futures::State::OnMaster; }
  bool wantsSlaves() const;
  bool ranLongEnough() const;
  Seconds gainInsideRoot() const;
  uint64_t stagesNotWorthATask() const;

  void plan(std::vector<unsigned> &Free, long &Cores);
  void dispatch();
  void issue(const Scheduler::Action &Start);
  std::vector<Patch> inputsOf(NodeId Id) const;
  void receive(const Message &Arrived);
  bool isRefuted(NodeId Id, std::span<const Patch> Reads);
  void review();
  void squash(NodeId Id);
  void discard(NodeId Id, unsigned Stage);

  std::optional<unsigned> claim();
  bool isWorthWaitingFor() const;
  std::optional<unsigned> commitRoot();
  unsigned runRoot();
  void advance(unsigned Next);
  void noteFailure(unsigned Stage, Seconds Lost);
  Seconds noteSpan(const Attempt &Subject, unsigned Stage, Activity What);

  Runtime &Shared;
  unsigned BlockId;
  const specc_block &Block;
  char *Frame;
  BranchPredictor &Branches;
  bool Outermost;
  std::vector<StageProfile> &Known;
  std::vector<BlockStatistics> &Counts;
  ProgramState &State;
  Futures Tree;
  std::map<NodeId, Attempt> Attempts;
  /// The root's value, from `guessFromEarlyValue`.
  std::vector<Patch> Early;
  size_t ArenaSize = 0;

  /// Of the stage that the master is running, or ran last.
  Seconds RootStartedAt = now();
  Seconds LastHeavyDuration = 0;
  Seconds WallAtRootStart = 0;
  Seconds WorkAtRootStart = 0;
  Seconds NextReview = 0;
  Seconds AttendedAt = 0;
  /// The work that slaves have done for it, and the time that the master waited.
  Seconds Gained = 0;
  Seconds Waited = 0;
};

} // namespace specc

#endif
