#include "Report/Obstacles.h"

#include "Explain/Remedies.h"

#include "Explain/SourceFiles.h"

#include <fmt/format.h>

namespace specc::trace {
namespace {

bool isKnown(const std::string &Location) { return SourceLine::parse(Location).Line != 0; }

/// Of the variable with the most conflicts, the pair of accesses that says most.
Conflict worstOf(const std::vector<Conflict> &Conflicts) {
  std::map<std::string, uint64_t> Totals;
  for (const Conflict &Each : Conflicts)
    Totals[Each.Variable] += Each.Count;
  Conflict Worst = std::ranges::max(Conflicts, {}, [&](const Conflict &Each) {
    return std::tuple(Each.Variable != "unknown", Totals[Each.Variable], isKnown(Each.WrittenAt),
                      isKnown(Each.ReadAt), Each.Count);
  });
  Worst.Count = Totals[Worst.Variable];
  return Worst;
}

/// What neither the forecast nor the tail takes care of.
std::optional<Obstacle> sampledObstacle(const Trace &Run, const std::string &Location) {
  std::vector<Conflict> Conflicts;
  for (const Sample &Each : Run.Samples) {
    if (Run.Blocks[Each.Block]->Location != Location)
      continue;
    if (!Each.GivenBack.empty() && Each.Tasks.empty())
      return Obstacle{.Ending = Each.GivenBack, .Frequent = true};
    for (const SampledTask &Task : Each.Tasks)
      for (const Need &Read : Task.Needs)
        if (!Read.Foreseen && Read.InHead)
          Conflicts.emplace_back(Read.Cause).Count = 1;
  }
  if (Conflicts.empty())
    return std::nullopt;
  return Obstacle{.Dependence = worstOf(Conflicts), .Frequent = true};
}

} // namespace

std::string Obstacle::text() const {
  if (!Dependence)
    return "it " + Ending;
  auto At = [](const std::string &Location) {
    return isKnown(Location) ? " at " + shortLocation(Location) : "";
  };
  return fmt::format("{} is written{} and then read{} by later work",
                     Dependence->Variable == "unknown" ? "memory" : quoteName(Dependence->Variable),
                     At(Dependence->WrittenAt), At(Dependence->ReadAt));
}

std::optional<Obstacle> findObstacle(const Trace &Run, const Statistics &Block) {
  /// The runtime learns from the first conflicts, and a squash takes a few tasks with it.
  constexpr uint64_t CommitsPerFrequentFailure = 4;
  if (Run.Tree)
    return sampledObstacle(Run, Block.Location);
  uint64_t Conflicts = 0;
  uint64_t Endings = 0;
  for (const Conflict &Each : Block.Conflicts)
    Conflicts += Each.Count;
  for (const Ending &Each : Block.GivenBack)
    Endings += Each.Count;
  if (Conflicts + Endings == 0)
    return std::nullopt;
  Obstacle Made{.Frequent = CommitsPerFrequentFailure * (Conflicts + Endings) > Block.Ahead &&
                            Block.IterationsInPlace <= Block.IterationsOnSlaves};
  if (Conflicts > Endings)
    Made.Dependence = worstOf(Block.Conflicts);
  else // The master's own interruptions do not say what it met.
    Made.Ending = std::ranges::max(Block.GivenBack, {}, [](const Ending &Each) {
                    return std::pair(!Each.Reason.starts_with("the master"), Each.Count);
                  }).Reason;
  if (Made.Ending.starts_with("the master"))
    Made.Ending = "does what only the master can";
  return Made;
}

} // namespace specc::trace
