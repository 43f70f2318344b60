#include "Report/Findings.h"

#include "Simulate/Simulator.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace specc::trace {
namespace {

constexpr double LeastShare = 0.02;
constexpr size_t MostLimits = 5;

std::string shortName(const std::string &Location) {
  return llvm::sys::path::filename(Location).str();
}

std::string describe(const Conflict &Cause) {
  auto At = [](const std::string &Location) {
    return Location == "unknown" ? "inside a library call or a task" : "at " + shortName(Location);
  };
  return fmt::format("'{}' is written {} and read {} by a later iteration", Cause.Variable,
                     At(Cause.WrittenAt), At(Cause.ReadAt));
}

/// From the samples of a sequential run: what neither the forecast nor the tail takes care of.
std::string sampledObstacle(const Trace &Run, const std::string &Location) {
  std::map<std::string, int> Causes;
  for (const Sample &Each : Run.Samples) {
    if (Run.Blocks[Each.Block]->Location != Location)
      continue;
    if (!Each.GivenBack.empty())
      ++Causes["it " + Each.GivenBack];
    for (const SampledTask &Task : Each.Tasks)
      for (const Need &Read : Task.Needs)
        if (!Read.Foreseen && Read.InHead)
          ++Causes[describe(Read.Cause)];
  }
  return Causes.empty() ? "" : std::ranges::max_element(Causes, {}, [](const auto &Each) {
                                 return Each.second;
                               })->first;
}

std::string obstacleOf(const Trace &Run, const Statistics &Block) {
  if (!Block.Conflicts.empty())
    return describe(Block.Conflicts.front());
  if (!Block.GivenBack.empty())
    return "it " + Block.GivenBack.front().Reason;
  return sampledObstacle(Run, Block.Location);
}

/// The time in which the master did not run the program alone.
Seconds parallelTime(const Trace &Run) {
  return std::min(Run.total("waiting") + Run.total("in place"), Run.Length);
}

} // namespace

std::vector<std::string> findLimits(const Trace &Run) {
  std::multimap<Seconds, std::string, std::greater<>> Limits;
  std::map<std::string, Seconds> Simulated;
  Seconds Alone = Run.Length - parallelTime(Run);
  for (const Statistics &Block : Run.Counts)
    Alone -=
        Block.Kind != "loop" && Block.Committed != 0 ? Block.ParallelWork - Block.ParallelWall : 0;
  if (Run.Tree) {
    Simulation Best = simulate(Run, Machine::of(Run));
    for (const auto &[Id, Loop] : Best.Loops)
      Simulated[Run.Blocks[Id]->Location] = Loop.Sequential;
    Alone = std::max(2 * Best.Time - Run.Length, 0.0);
  }

  for (const Statistics &Block : Run.Counts) {
    std::string Why = obstacleOf(Run, Block);
    std::string Name = fmt::format("The {} at {}", Block.Kind == "function" ? "call" : Block.Kind,
                                   shortName(Block.Location));
    // Tasks that only follow one another use one core too.
    Seconds InTurn =
        std::clamp(2 * Block.ParallelWall - Block.ParallelWork, 0.0, Block.ParallelWall);
    Seconds Sequential =
        std::min(Block.Wall - Block.ParallelWall - Simulated[Block.Location], Alone) + InTurn;
    if (!Why.empty() && Sequential > Block.Wall / 2)
      Limits.emplace(Sequential, fmt::format("{} runs on one core for {:.0f}% of the time: {}.",
                                             Name, 100 * Sequential / Run.Length, Why));
    else if (Seconds Lost = Block.Failed / double(Run.Workers); !Why.empty() && Lost > 0)
      Limits.emplace(Lost, fmt::format("{} lost {:.2f} s in {} squashed tasks: {}.", Name,
                                       Block.Failed, Block.Squashed, Why));
  }
  if (Limits.empty() || Limits.begin()->first < Alone / 2) {
    std::string Text =
        fmt::format("{}{:.0f}% of the time passes on one core.",
                    Run.Tree ? "In a simulation of 2 slaves, " : "", 100 * Alone / Run.Length);
    if (Alone > Run.Length / 4)
      Text += " The plan of each block says why it stays sequential; so does -Rpass-missed=specc.";
    Limits.emplace(Alone, Text);
  }
  for (auto [What, Text] :
       {std::pair("synchronization", "Slaves wait for values from earlier tasks"),
        {"imbalance", "Workers wait for the last tasks of a loop"},
        {"data movement", "Moving data takes the workers"},
        {"overflow", "Tasks that outgrow their limits take the workers"}})
    if (Seconds Time = Run.total(What) / double(Run.Workers); Time > 0)
      Limits.emplace(Time, fmt::format("{} {:.0f}% of the time.", Text, 100 * Time / Run.Length));

  std::vector<std::string> Worst;
  for (const auto &[Time, Text] : Limits)
    if (Time > LeastShare * Run.Length && Worst.size() < MostLimits)
      Worst.push_back(Text);
  if (Worst.empty())
    Worst.emplace_back("Nothing costs more than 2% of the time. More workers should help.");
  return Worst;
}

std::vector<std::pair<std::string, double>> splitTime(const Trace &Run) {
  std::vector<std::pair<std::string, double>> Parts{
      {"busy", Run.total("committed") + Run.Length - parallelTime(Run)},
      {"idle", 0},
      {"synchronization", Run.total("synchronization")},
      {"data movement", Run.total("data movement")},
      {"failed", Run.total("squashed")},
      {"imbalance", Run.total("imbalance")},
      {"overflow", Run.total("overflow")}};
  Seconds Used = 0;
  for (const auto &[Name, Time] : Parts)
    Used += Time;
  Seconds Whole = std::max(Used, Run.Length * double(Run.Workers));
  Parts[1].second = Whole - Used;
  for (auto &[Name, Time] : Parts)
    Time /= Whole;
  return Parts;
}

std::map<std::string, Score> scorePredictors(const Trace &Run) {
  std::map<std::string, Score> Scores;
  for (const Statistics &Block : Run.Counts)
    for (const auto &[Name, Own] : Block.Guesses)
      if (Own.Right + Own.Wrong != 0)
        Scores[Name] = {Scores[Name].Right + Own.Right, Scores[Name].Wrong + Own.Wrong};
  return Scores;
}

std::string headline(const Trace &Run) {
  if (Run.Tree)
    return fmt::format("A sequential run of {:.2f} s.", Run.Length);
  uint64_t Committed = 0;
  uint64_t Squashed = 0;
  for (const Statistics &Block : Run.Counts) {
    Committed += Block.Committed;
    Squashed += Block.Squashed;
  }
  return fmt::format("{:.2f} s on {} workers, with {} tasks committed and {} squashed.", Run.Length,
                     Run.Workers, Committed, Squashed);
}

std::string summarize(const Trace &Run) {
  std::string Text = headline(Run) + "\nWhat limits it:\n";
  for (const std::string &Limit : findLimits(Run))
    Text += "  " + Limit + "\n";
  Text += "Time:";
  for (const auto &[Name, Share] : splitTime(Run))
    Text += fmt::format("{} {} {:.0f}%", Name == "busy" ? "" : ",", Name, 100 * Share);
  Text += "\n";
  for (const auto &[Name, Total] : scorePredictors(Run))
    Text +=
        fmt::format("Predictor {}: {} of {} right\n", Name, Total.Right, Total.Right + Total.Wrong);
  // A file's name must not steer the terminal.
  std::ranges::replace_if(
      Text, [](unsigned char Letter) { return Letter < ' ' && Letter != '\n'; }, '?');
  return Text;
}

} // namespace specc::trace
