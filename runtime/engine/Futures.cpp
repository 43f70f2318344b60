#include "engine/Futures.h"

#include <algorithm>
#include <bit>

namespace specc {
namespace {

/// What a guess at a path or at an input takes off the odds.
constexpr double Sure = 0.95;
constexpr double Likely = 0.6;
constexpr double Doubtful = 0.5;

bool has(uint64_t Mask, unsigned Bit) { return (Mask >> Bit & 1) != 0; }

} // namespace

Futures::Futures(std::span<const specc_stage> Stages, BranchPredictor &Branches, unsigned First)
    : Stages(Stages), Branches(Branches) {
  for (const specc_stage &Each : Stages)
    Needed |= Each.may_need;
  Root = add(First, 0, false);
}

Futures::NodeId Futures::add(unsigned Stage, NodeId Parent, bool IsGuess) {
  Nodes[++LastNode] = {Stage, Parent, {}, IsGuess};
  if (Parent != 0)
    Nodes[Parent].Children.push_back(LastNode);
  return LastNode;
}

void Futures::drop(NodeId Id) {
  for (NodeId Child : Nodes[Id].Children)
    drop(Child);
  redo(Id);
  Nodes.erase(Id);
}

std::vector<Futures::NodeId> Futures::ancestorsOf(NodeId Id) const {
  std::vector<NodeId> Path;
  while (Id != Root)
    Path.push_back(Id = Nodes.at(Id).Parent);
  std::ranges::reverse(Path);
  return Path;
}

std::optional<Futures::NodeId> Futures::nodeOf(TaskId Attempt) const {
  for (const auto &[Id, Each] : Nodes)
    if (Each.Now == State::Running && Each.Attempt == Attempt)
      return Id;
  return std::nullopt;
}

double Futures::oddsOfWay(const Node &From, const Node &To) const {
  const specc_stage &Stage = Stages[From.Stage];
  if (To.IsGuess)
    return Likely / std::popcount(Stage.guesses);
  if (std::has_single_bit(Stage.successors))
    return 1;
  if (From.Now == State::Finished && From.Next != 0)
    return From.Next == To.Stage ? 1 : 0;
  if (!Rule.Speculates)
    return 0;
  if (Stage.hinted != 0)
    return has(Stage.hinted, To.Stage) ? Sure / std::popcount(Stage.hinted) : 0;
  if (!Rule.PredictsBranches)
    return 0;
  BranchPredictor::Entry Expected = Branches.predict(From.Stage, Stage.successors);
  if (Expected.Target == To.Stage)
    return Expected.isSure() ? Sure : Likely;
  return Expected.isSure() ? 0 : (1 - Likely) / (std::popcount(Stage.successors) - 1);
}

double Futures::oddsOfPath(NodeId Id) const {
  double Odds = 1;
  for (; Id != Root; Id = Nodes.at(Id).Parent)
    Odds *= oddsOfWay(Nodes.at(Nodes.at(Id).Parent), Nodes.at(Id));
  return Odds;
}

double Futures::oddsOf(NodeId Id) const {
  const Node &Subject = Nodes.at(Id);
  const specc_stage &Stage = Stages[Subject.Stage];
  double Odds = oddsOfPath(Id);
  // What lies beyond a guess is what the guess stands in for.
  bool Guessed = Subject.IsGuess;
  while (Id != Root) {
    const Node &Earlier = Nodes.at(Id = Nodes.at(Id).Parent);
    bool Pending = Earlier.Now != State::Finished || Earlier.Next == 0;
    Guessed |= Id == Root && Rule.RootIsGuessed;
    if (Pending && Earlier.IsGuess)
      return 0;
    if (Pending && has(Stage.may_need, Earlier.Stage))
      Odds *= Rule.Speculates && (Guessed || !has(Stage.needs, Earlier.Stage)) ? Doubtful : 0;
    Guessed |= Earlier.IsGuess;
  }
  return Odds;
}

/// A light stage matters early only for what it tells the others.
bool Futures::isWorthRunning(NodeId Id) const {
  const Node &Subject = Nodes.at(Id);
  const specc_stage &Stage = Stages[Subject.Stage];
  return !has(Rule.Excluded, Subject.Stage) &&
         (Stage.heavy != 0 || Subject.IsGuess || has(Needed, Subject.Stage) ||
          !std::has_single_bit(Stage.successors));
}

void Futures::grow() {
  for (auto &[Id, Each] : Nodes) {
    const specc_stage &Stage = Stages[Each.Stage];
    bool Guesses = Stage.guesses != 0 && Rule.Speculates;
    uint64_t Ways = Guesses ? Stage.guesses : Stage.successors;
    if (!Each.Children.empty() || Nodes.size() + std::popcount(Ways) > MostNodes ||
        oddsOfPath(Id) == 0)
      continue;
    for (unsigned Next = 0; Next < Stages.size(); ++Next)
      if (has(Ways, Next))
        add(Next, Id, Guesses);
  }
}

void Futures::plan(std::vector<unsigned> &Free, long &Cores,
                   const std::function<TaskId()> &NewAttempt) {
  grow();
  // Surest first, and among equals the oldest.
  std::vector<std::pair<double, NodeId>> Ready;
  std::vector<std::pair<double, NodeId>> Running;
  for (const auto &[Id, Each] : Nodes) {
    if (Each.Now == State::Running)
      Running.emplace_back(-oddsOfPath(Id), Id);
    else if (Each.Now == State::Waiting && isWorthRunning(Id) && oddsOf(Id) > 0)
      Ready.emplace_back(-oddsOf(Id), Id);
  }
  std::ranges::sort(Ready, {}, [&](const auto &Each) {
    auto Hinted = Rule.Priorities.find(Nodes[Each.second].Stage);
    return std::tuple(Each.first, Each.second != Root,
                      Hinted == Rule.Priorities.end() ? 0 : -Hinted->second, Each.second);
  });
  std::ranges::sort(Running);

  for (auto [Rank, Id] : Ready) {
    long Weight = Stages[Nodes[Id].Stage].heavy;
    bool Fits = !Free.empty() && Cores >= Weight;
    // The root must get a slave whatever it takes, or nothing would ever commit.
    if (!Fits && !Running.empty() &&
        (Id == Root || (Weight != 0 && Running.back().first > Rank * Likely))) {
      const Node &Victim = Nodes[Running.back().second];
      Free.push_back(Victim.Slave);
      Cores += Stages[Victim.Stage].heavy;
      redo(Running.back().second);
      Running.pop_back();
    }
    if (Free.empty() || (Cores < Weight && Id != Root))
      continue;
    Node &Started = Nodes[Id];
    Started.Now = State::Running;
    Started.Attempt = NewAttempt();
    Started.Slave = Free.back();
    Free.pop_back();
    Cores -= Weight;
    Actions.push_back({Scheduler::Action::Kind::Start, Id, Started.Attempt, Started.Slave});
  }
}

void Futures::finish(NodeId Id, unsigned Next) {
  Nodes[Id].Now = State::Finished;
  Nodes[Id].Next = Next;
}

void Futures::redo(NodeId Id) {
  Node &Subject = Nodes[Id];
  if (Subject.Now == State::Running)
    Actions.push_back({Scheduler::Action::Kind::Cancel, Id, Subject.Attempt, Subject.Slave});
  Subject.Now = State::Waiting;
  Subject.Attempt = 0;
}

void Futures::takeRoot() {
  redo(Root);
  Nodes[Root].Now = State::OnMaster;
}

void Futures::advance(unsigned Next, std::optional<NodeId> RightGuess) {
  if (!std::has_single_bit(Stages[Nodes[Root].Stage].successors))
    Branches.learn(Nodes[Root].Stage, Next);
  std::vector<NodeId> &Ways = Nodes[RightGuess.value_or(Root)].Children;
  auto Taken = std::ranges::find_if(
      Ways, [&](NodeId Id) { return Nodes[Id].Stage == Next && !Nodes[Id].IsGuess; });
  NodeId Heir = Taken == Ways.end() ? 0 : *Taken;
  std::erase(Ways, Heir);
  drop(Root);
  Root = Heir != 0 || Next >= Stages.size() ? Heir : add(Next, 0, false);
  Rule.RootIsGuessed = false;
}

} // namespace specc
