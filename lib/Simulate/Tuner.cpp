#include "Simulate/Tuner.h"

#include "Simulate/Simulator.h"
#include "policy/TaskSizer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <bit>

namespace specc::trace {
namespace {

/// A block with less of the run may well behave otherwise on other input.
constexpr double LeastShare = 0.05;
constexpr double GoodSpeedup = 1.2;
/// Timing one such iteration on the master leaves the slaves idle for long.
constexpr Seconds LongIteration = 2e-3;

struct Advice {
  std::string Kind, Location, Why;
  Hint Chosen;
};

std::string spell(const Advice &Block) {
  constexpr std::array Placements{"", " run=slaves", " run=in-place", " run=sequential"};
  const Hint &Chosen = Block.Chosen;
  std::string Text = fmt::format("\n# {}\n{} {}{}{}{}", Block.Why, Block.Kind,
                                 llvm::formatv("{0}", llvm::json::Value(Block.Location)).str(),
                                 Placements.at(size_t(Chosen.Run)),
                                 Chosen.Forecast ? " forecast" : "", Chosen.Tail ? " tail" : "");
  for (auto [Name, Number] : {std::pair("iteration-time", Chosen.IterationTime),
                              {"task-time", Chosen.TaskTime},
                              {"queue-depth", Chosen.QueueDepth},
                              {"combine", Chosen.CombinedLines},
                              {"priority", Chosen.Priority}})
    if (Number != 0)
      Text += fmt::format(" {}={:.3g}", Name, std::min(Number, 1e6));
  if (Chosen.Enabled)
    Text += fmt::format(" predictors=last{}{}", Chosen.Enabled->Stride ? ",stride" : "",
                        Chosen.Enabled->Context ? ",context" : "");
  return Text + "\n";
}

Advice toSlaves(const std::string &Location, Seconds Work, Seconds Wall, uint64_t Iterations,
                const char *How) {
  Advice Made{"loop",
              Location,
              fmt::format("{:.2f} times faster on slaves, {}.", Work / Wall, How),
              {Hint::Placement::Slaves}};
  if (Seconds Each = Work / double(Iterations); Each > LongIteration)
    Made.Chosen.IterationTime = Each;
  return Made;
}

Advice keptBack(const std::string &Location) {
  return {"loop", Location, "Slaves do not pay here.", {Hint::Placement::InPlace}};
}

std::optional<Advice> fromMeasurements(const Trace &Run, const Statistics &Loop) {
  if (Loop.Kind != "loop" || Loop.Wall < LeastShare * Run.Length ||
      Loop.Committed + Loop.Squashed == 0)
    return std::nullopt;
  if (Loop.ParallelWork < Loop.ParallelWall)
    return keptBack(Loop.Location);
  if (Loop.ParallelWork < GoodSpeedup * Loop.ParallelWall || Loop.ParallelWall < Loop.Wall / 2 ||
      Loop.IterationsInPlace > Loop.IterationsOnSlaves)
    return std::nullopt;
  Advice Made = toSlaves(Loop.Location, Loop.ParallelWork, Loop.ParallelWall,
                         Loop.IterationsOnSlaves, "as measured");
  Hint &Chosen = Made.Chosen;
  Chosen.Forecast = 2 * Loop.Forecasts > Loop.Committed;
  Chosen.Tail = 2 * Loop.Tails > Loop.Committed;
  // Shorter tasks lose less to each squash.
  if (Loop.Failed > 0.1 * Loop.ParallelWork)
    Chosen.TaskTime = Loop.ParallelWork / double(Loop.Committed) / 2;
  if (Run.Remote && !Chosen.Tail && Run.total("synchronization") > 0.1 * Loop.ParallelWork)
    Chosen.QueueDepth = 3;
  if (Run.Remote && Run.total("data movement") > 0.1 * Loop.ParallelWork)
    Chosen.CombinedLines = 4.0 * double(combinedLines(Loop.LinesWritten / Loop.Committed));
  auto Helps = [&](const char *Name) {
    auto Found = Loop.Guesses.find(Name);
    return Found == Loop.Guesses.end() || Found->second.Right >= Found->second.Wrong;
  };
  if (!Helps("stride") || !Helps("context"))
    Chosen.Enabled = {.Stride = Helps("stride"), .Context = Helps("context")};
  return Made;
}

/// Tries one setting after another, and keeps each that shortens the loop clearly.
std::optional<Advice> fromSimulation(const Trace &Run, Machine On, uint64_t Id,
                                     const LoopOutcome &Loop) {
  const std::string &Location = Run.Blocks[Id]->Location;
  if (Loop.Lost > LeastShare * Run.Length && Loop.Sequential == 0)
    return keptBack(Location);
  if (Loop.Sequential < LeastShare * Run.Length || Loop.Sequential < GoodSpeedup * Loop.Parallel ||
      !Loop.Sampled)
    return std::nullopt;
  if (Loop.InPlace)
    return Advice{"loop", Location, "Its iterations are independent.", {Hint::Placement::InPlace}};
  Advice Made = toSlaves(Location, Loop.Sequential, Loop.Parallel, Loop.Iterations, "as simulated");
  Made.Chosen.Forecast = Loop.Forecasts;
  Made.Chosen.Tail = Loop.Splits;
  On.Advice = Made.Chosen;
  Seconds Best = simulate(Run, On).Time;
  const std::pair<double Hint::*, double> Candidates[] = {
      {&Hint::TaskTime, 1e-3},        {&Hint::TaskTime, 5e-3}, {&Hint::TaskTime, 0.1},
      {&Hint::QueueDepth, 1},         {&Hint::QueueDepth, 3},  {&Hint::CombinedLines, 256},
      {&Hint::CombinedLines, 100'000}};
  for (auto [Setting, Value] : Candidates) {
    On.Advice = Made.Chosen;
    On.Advice.*Setting = Value;
    if (Seconds Time = simulate(Run, On).Time; Time < 0.95 * Best) {
      Best = Time;
      Made.Chosen = On.Advice;
    }
  }
  return Made;
}

/// A stage's priority is the time from its start to the end of the longest chain that needs it.
void addPriorities(const Trace &Run, const Block &Sequence, std::vector<Advice> &All) {
  const std::vector<Stage> &Stages = Sequence.Stages;
  std::vector<Seconds> Chains(Stages.size());
  std::vector<Advice> Added;
  for (size_t Index = Stages.size(); Index-- != 0;) {
    const Statistics *Counts = Run.countsOf(Stages[Index].Kind, Stages[Index].Location);
    for (size_t Later = Index + 1; Later < Stages.size(); ++Later)
      if ((Stages[Later].Needs >> Index & 1) != 0)
        Chains[Index] = std::max(Chains[Index], Chains[Later]);
    Chains[Index] += Counts ? Counts->Wall : 0;
    // A loop that is parallel by itself needs the slaves more.
    if (Counts && Stages[Index].Heavy && Counts->Wall > LeastShare * Run.Length &&
        Stages[Index].Kind != "loop")
      Added.push_back({Stages[Index].Kind,
                       Stages[Index].Location,
                       "The part of the run that waits for it.",
                       {.Priority = Chains[Index] / Run.Length}});
  }
  if (Added.size() > 1 && !Sequence.InPlace)
    All.insert(All.end(), Added.rbegin(), Added.rend());
}

} // namespace

std::string tune(const Trace &Run, const Machine &On) {
  std::vector<Advice> All;
  if (Run.Tree) {
    for (const auto &[Id, Loop] : simulate(Run, On).Loops)
      if (std::optional<Advice> Made = fromSimulation(Run, On, Id, Loop))
        All.push_back(*Made);
  } else {
    for (const Statistics &Each : Run.Counts)
      if (std::optional<Advice> Made = fromMeasurements(Run, Each))
        All.push_back(*Made);
  }
  if (std::ranges::none_of(
          All, [](const Advice &Each) { return Each.Chosen.Run == Hint::Placement::Slaves; }))
    for (const std::optional<Block> &Each : Run.Blocks)
      if (Each)
        addPriorities(Run, *Each, All);

  std::string Text = std::string(Hints::Signature) + "\n";
  for (const Advice &Each : All)
    Text += spell(Each);
  return Text + "\nend\n";
}

} // namespace specc::trace
