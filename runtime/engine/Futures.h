// Decides which stages of a sequence run ahead of the master, and where.
//
// A pure state machine, as the Scheduler is. It keeps a tree of possible futures.
// The root is the stage that really comes next, and a node's children are the ways
// on from it. Each node runs on the results of its ancestors, as far as they have
// any, and waits only for those that it needs.
#ifndef SPECC_RUNTIME_ENGINE_FUTURES_H
#define SPECC_RUNTIME_ENGINE_FUTURES_H

#include "engine/Scheduler.h"
#include "policy/BranchPredictor.h"
#include "specc/abi.h"

#include <functional>
#include <span>
#include <utility>

namespace specc {

class Futures {
public:
  using NodeId = Position;
  enum class State : uint8_t { Waiting, Running, Finished, OnMaster };

  struct Node {
    unsigned Stage = 0;
    NodeId Parent = 0;
    std::vector<NodeId> Children;
    /// It only guesses at its child's inputs, and is never committed.
    bool IsGuess = false;
    State Now = State::Waiting;
    TaskId Attempt = 0;
    unsigned Slave = 0;
    /// Once finished: the stage that it chose, or 0 if it failed.
    unsigned Next = 0;
  };

  struct Rules {
    /// Otherwise a stage starts only once its inputs and its path are final.
    bool Speculates = true;
    bool PredictsBranches = true;
    /// A bit for each stage that is not worth a task.
    uint64_t Excluded = 0;
    /// The root's result has been guessed, so nothing need wait for it.
    bool RootIsGuessed = false;
    /// By stage. Among equally sure stages, the highest starts first.
    std::map<unsigned, double> Priorities;
  };

  static constexpr size_t MostNodes = 96;

  Futures(std::span<const specc_stage> Stages, BranchPredictor &Branches, unsigned First);

  NodeId root() const { return Root; }
  const std::map<NodeId, Node> &nodes() const { return Nodes; }
  const Node &operator[](NodeId Id) const { return Nodes.at(Id); }
  /// From the root down to the node's parent.
  std::vector<NodeId> ancestorsOf(NodeId Id) const;
  std::optional<NodeId> nodeOf(TaskId Attempt) const;

  /// Starts what is ready, surest first, on the `Free` slaves or in place of less
  /// sure work. At most `Cores` more heavy stages start; it is lowered by those.
  void plan(std::vector<unsigned> &Free, long &Cores, const std::function<TaskId()> &NewAttempt);
  void finish(NodeId Id, unsigned Next);
  /// Its attempt is void. Those of its descendants stand until they are refuted too.
  void redo(NodeId Id);
  /// The master runs the root itself.
  void takeRoot();
  /// The root is committed, and `Next` follows it. If one of the root's guesses
  /// was right, what ran on that guess is kept.
  void advance(unsigned Next, std::optional<NodeId> RightGuess);

  std::vector<Scheduler::Action> takeActions() { return std::exchange(Actions, {}); }

  Rules Rule;

private:
  NodeId add(unsigned Stage, NodeId Parent, bool IsGuess);
  void drop(NodeId Id);
  void grow();
  double oddsOfWay(const Node &From, const Node &To) const;
  /// How likely its result is to count. 0 if it must wait.
  double oddsOf(NodeId Id) const;
  double oddsOfPath(NodeId Id) const;
  bool isWorthRunning(NodeId Id) const;

  std::span<const specc_stage> Stages;
  BranchPredictor &Branches;
  uint64_t Needed = 0;
  std::map<NodeId, Node> Nodes;
  NodeId Root = 0;
  NodeId LastNode = 0;
  std::vector<Scheduler::Action> Actions;
};

} // namespace specc

#endif
