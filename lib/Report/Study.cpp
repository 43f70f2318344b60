#include "Report/Study.h"

#include <fmt/format.h>
#include <llvm/Support/Path.h>

#include <set>

namespace specc::trace {
namespace {

SourceFiles sourcesOf(const Trace &Run, const SourceStacks &Stacks,
                      std::vector<std::string> Folders) {
  llvm::append_range(Folders, Stacks.Folders);
  std::string Beside = llvm::sys::path::parent_path(Run.Program.Executable).str();
  if (!Beside.empty())
    Folders.insert(Folders.end(), {Beside, Beside + "/.."});
  Folders.emplace_back(".");
  SourceFiles Sources(std::move(Folders));
  for (const SourceBlock &Each : Run.Outline)
    Sources.expect(SourceLine::parse(Each.Location), Each.Source);
  return Sources;
}

} // namespace

Study::Study(const Trace &Run, std::vector<std::string> Folders)
    : Run(Run), Stacks(resolveStacks(Run)), Sources(sourcesOf(Run, Stacks, std::move(Folders))),
      Books(drawUpAccount(Run, Stacks)), Findings(findLimits(Run, Books, Sources)) {
  constexpr Seconds ShortestTellingRun = 0.2;
  constexpr double CrowdedShare = 0.1;
  constexpr double Tolerance = 1.02;
  if (!Stacks.Lack.empty())
    Caveats.push_back(Stacks.Lack + ", so time on one core is placed only roughly.");
  std::set<std::string> Missing;
  for (const Finding &Each : Findings)
    for (const Finding::Mark &Mark : Each.Marks)
      if (std::string File = SourceLine::parse(Mark.Location).File; Sources.linesOf(File).empty())
        Missing.insert(File);
  if (!Missing.empty())
    Caveats.push_back(fmt::format("Not found, or edited since the build: {}. --sources=DIR names "
                                  "the folder in which the program was compiled.",
                                  fmt::join(Missing, ", ")));
  if (Run.Forced)
    Caveats.emplace_back(
        "SPECC_POLICY forced blocks onto slaves untimed, so their tracking counts as "
        "useful work.");
  else if (Run.Length < ShortestTellingRun)
    Caveats.emplace_back("The run is too short for the runtime to try much. A larger input will "
                         "say more.");
  if (Run.Processors && !Run.Remote && Run.Length >= ShortestTellingRun)
    if (double Had = Run.Processors->Available / Run.Length; Had < Books.Cores * (1 - CrowdedShare))
      Caveats.push_back(
          fmt::format("The machine had only {:.1f} cores free for this run, and slaves "
                      "take none that another process wants. The findings may "
                      "reflect that, and not the program.",
                      Had));
  if (double Sum = Books.spent().total() / (Books.Cores * Books.Elapsed); Sum > Tolerance)
    Caveats.push_back(fmt::format("More tasks ran at once than there are workers, so the account "
                                  "adds up to {:.0f}%.",
                                  100 * Sum));
}

std::string Study::name() const {
  if (!Run.Program.Executable.empty())
    return shortLocation(Run.Program.Executable);
  for (const SourceBlock &Each : Run.Outline)
    if (Each.Function == "main")
      return shortLocation(SourceLine::parse(Each.Location).File);
  return "The program";
}

std::string Study::headline() const {
  if (Books.SimulatedSpeedup)
    return fmt::format("A sequential run of {:.2f} s. In a simulation, 2 cores are {:.2f} times as "
                       "fast.",
                       Run.Length, *Books.SimulatedSpeedup);
  return fmt::format("{:.2f} s on {} core{}, an estimated {:.2f} times as fast as sequentially.",
                     Run.Length, Run.Workers, Run.Workers == 1 ? "" : "s", Books.speedup());
}

std::string Study::outlook(const Finding &Subject) {
  if (Subject.Change.empty())
    return "No change is likely to gain anything here.";
  return fmt::format("About {:.2f} times as fast as this run{}.", Subject.Gain,
                     Subject.Kind == "tracking" || Subject.Kind == "imbalance"
                         ? ""
                         : ", if nothing else ties the iterations together");
}

} // namespace specc::trace
