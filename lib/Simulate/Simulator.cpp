#include "Simulate/Simulator.h"

#include "Simulate/Region.h"
#include "engine/Futures.h"
#include "policy/LoopHistory.h"
#include "policy/TeamPolicy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace specc::trace {
namespace {

/// Waking the pool and joining it.
constexpr Seconds SweepCost = 6e-6;
constexpr double LeastSpeedup = Backoff::LeastSpeedup;

struct Estimate {
  Seconds Time = 0;
  /// When slaves are first wanted in the traced run, and the sequential and parallel time of what
  /// they do.
  Seconds FirstRegion = 1e300, Sequential = 0, Parallel = 0;
  std::map<uint64_t, LoopOutcome> Loops;
  /// The parts of `Time` in which the master waits, and the busiest slave works.
  Seconds MasterIdle = 0, SlaveBusy = 0;

  void add(const Estimate &Part, double Share = 1);
  void noteSlaves(Seconds Start, Seconds Before, Seconds After) {
    FirstRegion = std::min(FirstRegion, Start);
    Sequential += Before;
    Parallel += After;
  }
};

void Estimate::add(const Estimate &Part, double Share) {
  Time += Share * Part.Time;
  MasterIdle += Share * Part.MasterIdle;
  SlaveBusy += Share * Part.SlaveBusy;
  noteSlaves(Part.FirstRegion, Share * Part.Sequential, Share * Part.Parallel);
  for (const auto &[Id, Loop] : Part.Loops) {
    LoopOutcome &Sum = Loops[Id];
    auto Scaled = [&](uint64_t Count) { return uint64_t(Share * double(Count)); };
    Sum = {Sum.Sequential + Share * Loop.Sequential,
           Sum.Parallel + Share * Loop.Parallel,
           Sum.MasterBusy + Share * Loop.MasterBusy,
           Sum.Committed + Scaled(Loop.Committed),
           Sum.Squashed + Scaled(Loop.Squashed),
           Sum.Iterations + Scaled(Loop.Iterations),
           Sum.Lost + Share * Loop.Lost,
           Sum.InPlace || Loop.InPlace,
           Sum.Forecasts || Loop.Forecasts,
           Sum.Splits || Loop.Splits,
           Sum.Sampled && Loop.Sampled,
           Sum.InTeam || Loop.InTeam};
  }
}

class Simulator {
public:
  Simulator(const Trace &Run, const Machine &On) : Run(Run), On(On) {}

  /// For all entries of the node. `OnSlave`: a sub-master runs it, so nothing runs in place.
  const Estimate &estimate(const Node &Subject, unsigned Slaves, bool OnSlave);

private:
  Seconds totalOf(const Node &Subject) const { return Subject.Total / On.Speed; }
  Estimate throughChildren(const Node &Subject, unsigned Slaves, bool OnSlave);
  double innerSpeedup(const Node &Subject, unsigned Slaves, bool OnSlave) {
    return totalOf(Subject) / throughChildren(Subject, Slaves, OnSlave).Time;
  }
  std::optional<Estimate> inPlace(const Node &Subject, const Durations &Native,
                                  unsigned Slaves) const;
  Estimate onSlaves(const Node &Subject, const Durations &Native, unsigned Slaves, bool OnSlave,
                    const Estimate &Inner);
  void findSweeps(const Node &Subject, std::vector<const Node *> &Sweeps) const;
  std::optional<Estimate> inTeam(const Node &Subject, unsigned Slaves) const;
  Estimate ofLoop(const Node &Subject, unsigned Slaves, bool OnSlave);
  Seconds playStages(const Node &Subject, unsigned Slaves, bool OnSlave, bool Forks);
  Estimate ofSequence(const Node &Subject, unsigned Slaves, bool OnSlave);

  const Trace &Run;
  const Machine &On;
  std::map<std::tuple<const Node *, unsigned, bool>, Estimate> Known;
};

Estimate Simulator::throughChildren(const Node &Subject, unsigned Slaves, bool OnSlave) {
  Estimate Sum;
  Seconds Inside = 0;
  for (const Node &Child : Subject.Children)
    Inside += totalOf(Child);
  // Entries that stand for others may add up to more than there was.
  for (const Node &Child : Subject.Children)
    Sum.add(estimate(Child, Slaves, OnSlave), std::min(totalOf(Subject) / Inside, 1.0));
  Sum.Time += std::max(totalOf(Subject) - Inside, 0.0);
  return Sum;
}

std::optional<Estimate> Simulator::inPlace(const Node &Subject, const Durations &Native,
                                           unsigned Slaves) const {
  constexpr uint64_t ChunksEach = 16;
  const Block &Loop = *Run.Blocks[Subject.Block];
  if (On.Remote || Loop.Inspection < 0)
    return std::nullopt;
  uint64_t Iterations = Native.iterations();
  uint64_t Chunks = std::min(Iterations, ChunksEach * Slaves);
  std::multiset<Seconds> Free;
  for (uint64_t Chunk = 0; Chunk < Chunks; ++Chunk) {
    Seconds Start = Free.size() < Slaves ? 0 : Free.extract(Free.begin()).value();
    Free.insert(
        Start +
        Native.upTo(Iterations / Chunks * (Chunk + 1) + std::min(Chunk + 1, Iterations % Chunks)) -
        Native.upTo(Iterations / Chunks * Chunk + std::min(Chunk, Iterations % Chunks)));
  }
  Seconds Overhead = On.Ideal ? 0 : SweepCost + Loop.Inspection * double(Iterations) / On.Speed;
  Estimate Made{double(Subject.Entries) * (*Free.rbegin() + Overhead)};
  Made.Loops[Subject.Block] = {
      .Sequential = totalOf(Subject), .Parallel = Made.Time, .InPlace = true};
  return Made;
}

Estimate Simulator::onSlaves(const Node &Subject, const Durations &Native, unsigned Slaves,
                             bool OnSlave, const Estimate &Inner) {
  Sample Independent{.Tasks = {{.Count = 1}}};
  for (const Sample &Each : Run.Samples)
    Independent.Memory = std::max(Independent.Memory, Each.Memory);
  const Block &Loop = *Run.Blocks[Subject.Block];
  std::vector<Pattern> Patterns = patternsOf(Run, Subject.Block);
  bool Sampled = !Patterns.empty() && !Patterns.front().Cycle.empty();
  bool Refused = std::ranges::any_of(Run.Samples, [&](const Sample &Each) {
    return Each.Block == Subject.Block && Each.Tasks.empty() && !Each.GivenBack.empty();
  });
  bool IsProven = On.Remote && !OnSlave && Loop.Inspection >= 0 &&
                  isWorthInspecting(Loop.Inspection / On.Speed * double(Native.iterations()) /
                                        Native.upTo(UINT64_MAX),
                                    Slaves);
  if (!IsProven && (Loop.Doubtful || Refused) && Patterns.empty())
    return Inner;
  if (Patterns.empty())
    Patterns.emplace_back(Independent);

  // The master times the first iteration by itself.
  Machine Part = On;
  Part.Slaves = Slaves;
  uint64_t First = On.Ideal || On.Advice.IterationTime != 0 ? 0 : 1;
  SimulatedRegion Region =
      simulateRegion({Loop, Native, Patterns, Subject.Start, First,
                      [&](unsigned Helpers) {
                        return Helpers < Slaves ? innerSpeedup(Subject, Helpers, true) : 1;
                      },
                      IsProven},
                     Part);
  auto Entries = double(Subject.Entries);
  double Before = Native.upTo(First) * Entries / totalOf(Subject);
  Estimate Made;
  if ((Before * Inner.Time + Entries * Region.Time) * LeastSpeedup > Inner.Time) {
    Made = Inner;
    // The policy tries all the same, and then rations its trials. A master that computes loses
    // little.
    if (On.Remote && !On.Ideal && !OnSlave && Region.MasterComputing < Region.Time / 2)
      Made.Time += std::clamp(Entries * Region.Time - Inner.Time, 0.0,
                              ColdRemoteSlaves + Inner.Time / Backoff::Patience);
    if (Inner.Time * LeastSpeedup > totalOf(Subject) && !OnSlave)
      Made.Loops[Subject.Block] = {.Squashed = Region.Squashed, .Lost = totalOf(Subject)};
    return Made;
  }
  Made.add(Inner, Before);
  Made.Time += Entries * Region.Time;
  Made.MasterIdle +=
      Entries * std::max(Region.Time - Region.MasterBusy - Region.MasterComputing, 0.0);
  Made.SlaveBusy += Entries * Region.SlaveBusy;
  Seconds Sequential = (1 - Before) * totalOf(Subject);
  Made.noteSlaves(Subject.Start / On.Speed + Native.upTo(First), Sequential, Entries * Region.Time);
  Made.Loops[Subject.Block] = {Sequential,
                               Entries * Region.Time,
                               Entries * Region.MasterBusy,
                               Subject.Entries * Region.Committed,
                               Subject.Entries * Region.Squashed,
                               Subject.Entries * (Native.iterations() - First),
                               0,
                               false,
                               Region.Forecasts,
                               Region.Splits,
                               Sampled};
  return Made;
}

/// The outermost provable loops inside, if they are long enough.
void Simulator::findSweeps(const Node &Subject, std::vector<const Node *> &Sweeps) const {
  for (const Node &Child : Subject.Children)
    if (Child.Stage >= 0 || Run.Blocks[Child.Block]->Inspection < 0)
      findSweeps(Child, Sweeps);
    else if (totalOf(Child) > ShortestTeamSweep * double(Child.Entries))
      Sweeps.push_back(&Child);
}

std::optional<Estimate> Simulator::inTeam(const Node &Subject, unsigned Slaves) const {
  const Block &Loop = *Run.Blocks[Subject.Block];
  std::vector<const Node *> Sweeps;
  findSweeps(Subject, Sweeps);
  if (!On.Remote || !Loop.Delegating || Sweeps.empty() ||
      totalOf(Subject) < ShortestTeamwork * double(Subject.Entries))
    return std::nullopt;
  size_t Size = membersFor(
      totalOf(Subject) / double(Subject.Entries * Durations(Subject.Chunks).iterations()), Slaves);
  Seconds Between = totalOf(Subject);
  Seconds Working = 0;
  Seconds Waiting = 0;
  for (const Node *Each : Sweeps) {
    auto Entries = double(Each->Entries);
    auto Iterations = double(Durations(Each->Chunks).iterations());
    double Members = std::min(double(Size), std::max(Iterations, 1.0));
    double Depth = std::ceil(std::log(Members * (TeamFanOut - 1) + 1) / std::log(TeamFanOut)) - 1;
    // At each level the plan goes to each child, and a report comes back. Borders cross once.
    Seconds Level = std::min<double>(TeamFanOut, Members - 1) * On.Cost.StartUp / 2;
    Between -= totalOf(*Each);
    Working += totalOf(*Each) / Members +
               Entries * (Run.Blocks[Each->Block]->Inspection * Iterations / On.Speed + Level +
                          On.Cost.StartUp);
    Waiting += Entries * ((Depth - 1) * Level + (2 * Depth + 1) * On.Latency);
  }
  Working += std::max(Between, 0.0) * LeaderTrackingCost;
  double Memory = 0;
  for (const Sample &Each : Run.Samples)
    Memory = std::max(Memory, double(Each.Memory));
  // All goes out once, and comes back at each checkpoint.
  double Copies =
      double(Subject.Entries) * 2 + std::floor((Working + Waiting) / TeamTerm::BetweenCheckpoints);
  Seconds Copying = Copies * Memory * std::max(1 / On.Bandwidth, On.Cost.Transmission);
  Estimate Made{
      .Time = Working + Waiting + Copying, .MasterIdle = Working + Waiting, .SlaveBusy = Working};
  Made.noteSlaves(Subject.Start / On.Speed, totalOf(Subject), Made.Time);
  Made.Loops[Subject.Block] = {
      .Sequential = totalOf(Subject), .Parallel = Made.Time, .MasterBusy = Copying, .InTeam = true};
  return Made;
}

Estimate Simulator::ofLoop(const Node &Subject, unsigned Slaves, bool OnSlave) {
  const Block &Loop = *Run.Blocks[Subject.Block];
  Estimate Best = throughChildren(Subject, Slaves, OnSlave);
  Seconds Each = totalOf(Subject) / double(Subject.Entries);
  Seconds Exemplar = Durations(Subject.Chunks).upTo(UINT64_MAX);
  Durations Native(Subject.Chunks, Exemplar > 0 ? Each / Exemplar : 0);
  if (Native.iterations() < 2 || Exemplar <= 0)
    return Best;
  // The runtime sweeps where it can, and then never tries slaves.
  if (std::optional<Estimate> Swept = OnSlave ? std::nullopt : inPlace(Subject, Native, Slaves))
    return Swept->Time < Best.Time ? *Swept : Best;
  Seconds Shortest = OnSlave ? 2e-3 : On.Remote ? ShortestRemoteRegion : ShortestLocalRegion;
  if (std::optional<Estimate> Together = OnSlave ? std::nullopt : inTeam(Subject, Slaves);
      Together && Together->Time < Best.Time)
    Best = *Together;
  if (Loop.Tracked && On.Speculates && Native.iterations() > 2 && (On.Ideal || Each > Shortest))
    return onSlaves(Subject, Native, Slaves, OnSlave, Best);
  return Best;
}

/// One entry, by the path that the traced one took. A stage off that path takes no time.
Seconds Simulator::playStages(const Node &Subject, unsigned Slaves, bool OnSlave, bool Forks) {
  constexpr double TrackingCost = 1.1;
  std::vector<specc_stage> Stages;
  for (const Stage &Each : Run.Blocks[Subject.Block]->Stages)
    Stages.push_back({.heavy = Each.Heavy,
                      .successors = Each.Successors,
                      .needs = Each.Needs,
                      .may_need = Each.MayNeed});
  std::vector<Seconds> Times(Stages.size());
  std::vector<unsigned> Next(Stages.size(), Stages.size());
  Seconds Exemplar = 0;
  for (size_t Index = 0; Index < Subject.Chunks.size(); ++Index) {
    auto [Stage, Time] = Subject.Chunks[Index];
    Exemplar += Times[Stage] = Time;
    Next[Stage] =
        Index + 1 < Subject.Chunks.size() ? Subject.Chunks[Index + 1].Count : Stages.size();
  }
  auto DurationOf = [&](unsigned Stage, unsigned Share, bool Tracked) {
    const Node *Inside = nullptr;
    for (const Node &Child : Subject.Children)
      if (Child.Stage == Stage && (!Inside || Child.Total > Inside->Total))
        Inside = &Child;
    Share = Tracked && On.Submasters == 0 ? 1 : Share;
    Seconds Time = Times[Stage] * totalOf(Subject) / double(Subject.Entries) / Exemplar /
                   (Inside ? innerSpeedup(*Inside, Share, Tracked || OnSlave) : 1);
    return !Tracked || On.Ideal
               ? Time
               : Time * (OnSlave ? 1 : TrackingCost) + On.Cost.StartUp + 2 * On.Latency;
  };

  BranchPredictor Branches;
  Futures Tree(Stages, Branches, 0);
  Tree.Rule.Speculates = On.Speculates || Forks;
  std::map<Futures::NodeId, Seconds> Ends;
  Seconds Clock = 0;
  TaskId Attempts = 0;
  for (size_t Left = Subject.Chunks.size(); Left != 0 && Tree.root() != 0;) {
    Futures::NodeId Root = Tree.root();
    if (Tree[Root].Now == Futures::State::Finished) {
      Tree.advance(Next[Tree[Root].Stage], std::nullopt);
      --Left;
      continue;
    }
    std::vector<Futures::NodeId> Started;
    if (Tree[Root].Now == Futures::State::Waiting) {
      Tree.takeRoot();
      Started.push_back(Root);
    }
    auto Heavy = [&] {
      return long(std::ranges::count_if(Tree.nodes(), [&](const auto &Each) {
        return Stages[Each.second.Stage].heavy != 0 &&
               (Each.second.Now == Futures::State::Running ||
                Each.second.Now == Futures::State::OnMaster);
      }));
    };
    std::vector<unsigned> Free(std::min<size_t>(Slaves, Futures::MostNodes));
    long Cores = Slaves - Heavy();
    Tree.plan(Free, Cores, [&] { return ++Attempts; });
    for (const Scheduler::Action &Each : Tree.takeActions())
      if (Each.What == Scheduler::Action::Kind::Start)
        Started.push_back(Each.Place);
    for (Futures::NodeId Id : Started)
      Ends[Id] =
          Clock + DurationOf(Tree[Id].Stage, std::max<long>(Slaves / std::max(Heavy(), 1L), 1),
                             Id != Root && !Forks);
    std::erase_if(Ends, [&](const auto &Each) {
      return !Tree.nodes().contains(Each.first) || Tree[Each.first].Now == Futures::State::Waiting;
    });
    auto Earliest = Ends.extract(
        std::ranges::min_element(Ends, {}, [](const auto &Each) { return Each.second; }));
    Clock = Earliest.mapped();
    Tree.finish(Earliest.key(), Next[Tree[Earliest.key()].Stage]);
  }
  return Clock;
}

Estimate Simulator::ofSequence(const Node &Subject, unsigned Slaves, bool OnSlave) {
  const Block &Sequence = *Run.Blocks[Subject.Block];
  Estimate Inner = throughChildren(Subject, Slaves, OnSlave);
  bool Forks = Sequence.InPlace && !On.Remote && !OnSlave;
  Seconds Shortest = Forks || On.Ideal ? 0 : On.Remote && !OnSlave ? 40e-3 : 2e-3;
  if (totalOf(Subject) / double(Subject.Entries) <= Shortest ||
      std::ranges::none_of(Subject.Chunks, [](const Chunk &Each) { return Each.Time > 0; }))
    return Inner;
  Estimate Made{double(Subject.Entries) * playStages(Subject, Slaves, OnSlave, Forks)};
  if (Made.Time >= Inner.Time)
    return Inner;
  if (!Forks)
    Made.noteSlaves(Subject.Start / On.Speed, totalOf(Subject), Made.Time);
  return Made;
}

const Estimate &Simulator::estimate(const Node &Subject, unsigned Slaves, bool OnSlave) {
  auto [Entry, IsNew] = Known.try_emplace({&Subject, Slaves, OnSlave});
  if (!IsNew)
    return Entry->second;
  if (Slaves < 2)
    return Entry->second = {totalOf(Subject)};
  if (Subject.Stage >= 0 || &Subject == &*Run.Tree)
    return Entry->second = throughChildren(Subject, Slaves, OnSlave);
  return Entry->second = Run.Blocks[Subject.Block]->Stages.empty()
                             ? ofLoop(Subject, Slaves, OnSlave)
                             : ofSequence(Subject, Slaves, OnSlave);
}

} // namespace

Machine Machine::of(const Trace &Run) {
  // For a trace without samples: what a 2-core AMD EPYC machine measured.
  Machine Made{.Remote = Run.Remote,
               .Cost = {Run.Remote ? 0.25 : 4e-3, 30e-6, 0.4e-9, 15e-9, 20e-6}};
  std::vector<Seconds> Updates;
  std::vector<Costs> Measured;
  for (const Sample &Each : Run.Samples) {
    if (Each.Measured)
      Measured.push_back(*Each.Measured);
    for (const SampledTask &Task : Each.Tasks)
      if (Task.Update > 0 && Task.Reads + Task.Writes != 0)
        Updates.push_back(Task.Update / double(Task.Reads + Task.Writes));
  }
  // Observers run at the lowest priority, so the least is nearest the truth. Transmission is a
  // difference, and is 0 where the empty task was held up.
  if (std::ranges::any_of(Measured, [](const Costs &Each) { return Each.Transmission > 0; }))
    std::erase_if(Measured, [](const Costs &Each) { return Each.Transmission == 0; });
  for (Seconds Costs::*Cost :
       {&Costs::Initialization, &Costs::StartUp, &Costs::Transmission, &Costs::Deletion})
    if (!Measured.empty())
      Made.Cost.*Cost = std::ranges::min(Measured, {}, Cost).*Cost;
  // An observer's first commit to a page copies it.
  if (!Updates.empty())
    Made.Cost.Update = std::ranges::min(Updates);
  return Made;
}

Simulation simulate(const Trace &Run, const Machine &On) {
  Estimate Whole = Simulator(Run, On).estimate(*Run.Tree, On.Slaves, false);
  if (Whole.Sequential > 0 && !On.Ideal) {
    // Until the slaves answer, the program runs by itself.
    Seconds Delay = std::max(Grace - Whole.FirstRegion, 0.0) + On.Cost.Initialization;
    Whole.Time += std::min(Delay, Whole.Sequential) * (1 - Whole.Parallel / Whole.Sequential);
    if (!Run.Samples.empty())
      Whole.Time += std::ranges::max(Run.Samples, {}, &Sample::Sharing).Sharing / On.Speed;
  }
  Seconds Sequential = Run.Tree->Total / On.Speed;
  return {Whole.Time, Sequential / Whole.Time,
          Sequential / std::max(Whole.Time - Whole.MasterIdle, Whole.SlaveBusy),
          std::move(Whole.Loops)};
}

} // namespace specc::trace
