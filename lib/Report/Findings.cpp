#include "Report/Findings.h"

#include "Explain/Remedies.h"
#include "Report/Obstacles.h"
#include "policy/LoopHistory.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace specc::trace {
namespace {

constexpr double LeastCostShare = 0.02;
constexpr size_t MostFindings = 6;
/// Of a loop on slaves that has no obstacle: the work of a slave's core, against the master's.
constexpr double UsualSlaveYield = 0.8;
/// A loop that gains this much while it runs in parallel is not what stops it from doing so.
constexpr double ClearSpeedup = 1.25;

std::string duration(Seconds Time) {
  return Time >= 1      ? fmt::format("{:.3g} s", Time)
         : Time >= 1e-3 ? fmt::format("{:.3g} ms", 1e3 * Time)
         : Time >= 1e-6 ? fmt::format("{:.3g} µs", 1e6 * Time)
                        : fmt::format("{:.3g} ns", 1e9 * Time);
}

std::string quoteAll(const std::vector<std::string> &Names) {
  return llvm::join(llvm::map_range(llvm::ArrayRef(Names).take_front(3), quoteName), ", ");
}

std::string nounFor(const Place &Block) { return Block.Kind == "function" ? "call" : Block.Kind; }

/// The compiler's own words.
std::string reasonOf(const SourceBlock &Block) {
  return llvm::StringRef(Block.Plan).split(": ").second.str();
}

/// Draws the findings of one place.
class Diagnosis {
public:
  Diagnosis(const Trace &Run, const Account &Books, const Place &Where, SourceFiles &Sources,
            std::vector<Finding> &All)
      : Run(Run), Books(Books), Where(Where), Sources(Sources), All(All),
        Met(Where.Counts ? findObstacle(Run, *Where.Counts) : std::nullopt) {}

  void run();

private:
  Finding &add(const char *Kind, Seconds Cost, const std::string &Predicate);
  void advise(Finding &Subject, const Remedy &Known);
  void markWords(Finding &Subject, llvm::ArrayRef<std::string> Words);
  void explainIdleCores();
  void explainObstacle(Seconds Cost);
  void explainLoss(Cause Why, Seconds Cost);
  const Block *measuredLoop() const;
  double gainFromSaving(Seconds Cost) const;

  const Trace &Run;
  const Account &Books;
  const Place &Where;
  SourceFiles &Sources;
  std::vector<Finding> &All;
  std::optional<Obstacle> Met;
  double Cores = std::max(Books.Cores, 2.0);
  Seconds Idle = Books.Cores > 1 ? Where.Idle : Where.Alone;
  Seconds Lost = Where.Spent.total() - Where.Spent[Cause::Useful] - Where.Idle + Idle;
};

/// The place's other losses stay, and it does no better than a loop without obstacles.
double Diagnosis::gainFromSaving(Seconds Cost) const {
  Seconds Now = Where.Alone + Where.Parallel;
  Seconds Best = Where.Spent[Cause::Useful] / (1 + (Cores - 1) * UsualSlaveYield);
  Seconds Saved = std::clamp(Cost / Cores, 0.0, std::max(Now - Best, 0.0));
  return Books.Elapsed / (Books.Elapsed - Saved);
}

Finding &Diagnosis::add(const char *Kind, Seconds Cost, const std::string &Predicate) {
  std::string Text = describe(Where) + " " + Predicate;
  Text[0] = llvm::toUpper(Text[0]);
  Finding &Made = All.emplace_back(Finding{Kind, &Where, Cost, Text});
  Made.Share = Cost / (Cores * Books.Elapsed);
  if (SourceLine::parse(Where.Location).Line != 0)
    Made.Marks.push_back(
        {Where.Kind == Place::Code ? "Its hottest line" : "The " + nounFor(Where), Where.Location});
  for (const auto &[Other, Time] : Where.Nest) {
    if (2 * Time < Where.Alone || 2 * Idle < Cost)
      continue;
    const Statistics *Counts = Run.countsOf(Other->Kind, Other->Location);
    std::optional<Obstacle> Theirs = Counts ? findObstacle(Run, *Counts) : std::nullopt;
    if (!Other->Refusal.empty() || (Theirs && Theirs->Frequent))
      Made.Nest.push_back(fmt::format("{}: {}.", shortLocation(Other->Location),
                                      Other->Refusal.empty() ? Theirs->text() : reasonOf(*Other)));
  }
  return Made;
}

/// The compiler names such an obstacle without its place. That is taken to be its first mention in
/// the loop, or else the nearest.
void Diagnosis::markWords(Finding &Subject, llvm::ArrayRef<std::string> Words) {
  SourceLine Loop = SourceLine::parse(Where.Location);
  std::set<std::string> Files;
  for (const SourceBlock &Each : Run.Outline)
    Files.insert(SourceLine::parse(Each.Location).File);
  std::optional<std::tuple<bool, uint64_t, std::string, uint64_t>> Nearest;
  for (const std::string &File : Files)
    for (const std::string &Word : Words)
      for (uint64_t Line : Sources.linesWith(Word, File)) {
        bool Inside = Where.Source && Loop.Line <= Line && Line <= Where.Source->LastLine;
        std::tuple Key(File != Loop.File,
                       Inside ? 0 : std::max(Line, Loop.Line) - std::min(Line, Loop.Line), File,
                       Line);
        Nearest = std::min(Nearest.value_or(Key), Key);
      }
  if (!Nearest)
    return;
  auto [Elsewhere, Distance, File, Line] = *Nearest;
  Subject.Marks.push_back({Elsewhere || Distance != 0 ? "Its nearest mention" : "The obstacle",
                           fmt::format("{}:{}", File, Line)});
}

void Diagnosis::advise(Finding &Subject, const Remedy &Known) {
  Subject.Change = Known.Change;
  if (!Known.Change.empty())
    Subject.Gain = gainFromSaving(Subject.Cost);
  markWords(Subject, Known.Words);
}

const Block *Diagnosis::measuredLoop() const {
  for (const std::optional<Block> &Each : Run.Blocks)
    if (Each && Each->Location == Where.Location && Each->PerIteration > 0 && Each->Trips != 0)
      return &*Each;
  return nullptr;
}

/// Of a block that could have run in parallel, and met no obstacle in doing so.
void Diagnosis::explainIdleCores() {
  const Block *Loop = measuredLoop();
  Seconds Entry = Loop ? Loop->PerIteration * double(Loop->Trips) : 0;
  if (Run.Program.Threads)
    return advise(
        add("threads", Idle, "runs on one core, since the program has a second thread."),
        {"Start the thread after this loop, or do without it.", {"pthread_create", "thrd_create"}});
  if (Where.Between)
    add("between", Idle, "runs on one core between the parallel loops inside it.");
  else if (Loop && Entry < (Loop->InPlace ? 0.2 : 4) * ShortestLocalRegion)
    advise(add("short", Idle,
               fmt::format("runs mostly on one core: it lasts about {} each time, which is too "
                           "short to hand out.",
                           duration(Entry))),
           {"Give the loop more work each time: merge it with its neighbours, or swap it with the "
            "loop around it if that has independent iterations."});
  else if (!Run.NoSlavesBecause.empty())
    add("no-slaves", Idle,
        "runs on one core, since there are no slaves: " + Run.NoSlavesBecause + ".");
  else if (Loop && double(Loop->Trips) <= 4 * Cores)
    advise(add("few-iterations", Idle,
               fmt::format("leaves cores idle, since it has only {} iteration{}.", Loop->Trips,
                           Loop->Trips == 1 ? "" : "s")),
           {"Split its work into more, shorter iterations."});
  else if (Where.Parallel > Where.Alone)
    add("warm-up", Idle, "runs on one core while the runtime times it and starts the other cores.");
  else if (Where.Source && !Where.Source->Speculated.empty())
    advise(add("doubtful", Idle,
               fmt::format("runs mostly on one core: {} may tie its iterations together, and a "
                           "trial would have cost too much.",
                           quoteAll(Where.Source->Speculated))),
           remedyForDependence(Where.Source->Speculated.front()));
  else
    add("untried", Idle, "runs mostly on one core: the runtime expected no gain from trying it.");
}

void Diagnosis::explainObstacle(Seconds Cost) {
  std::string Effect = Met->Frequent
                           ? "gains little from other cores"
                           : fmt::format("loses {} of its {} tasks", Where.Counts->Squashed,
                                         Where.Counts->Squashed + Where.Counts->Committed);
  Finding &Made =
      add(Met->Dependence ? "conflict" : "given-back", Cost, Effect + ": " + Met->text() + ".");
  if (!Met->Dependence)
    return advise(Made, remedyForEnding(Met->Ending));
  for (const auto &[Label, Location] : {std::pair("Written", Met->Dependence->WrittenAt),
                                        std::pair("Read later", Met->Dependence->ReadAt)})
    if (SourceLine::parse(Location).Line != 0)
      Made.Marks.push_back({Label, Location});
  advise(Made, Where.Kind == "loop" ? remedyForDependence(Met->Dependence->Variable) : Remedy());
}

void Diagnosis::explainLoss(Cause Why, Seconds Cost) {
  const Statistics &Counts = *Where.Counts;
  const Block *Loop = measuredLoop();
  bool InPlace = Counts.BusyInPlace.value_or(0) > Where.Parallel / 2;
  uint64_t Tasks = std::max<uint64_t>(Counts.Committed, 1);
  Seconds Work = Where.Spent[Cause::Useful] - Where.Alone;
  if (Why == Cause::Tracking && InPlace) {
    add("contention", Cost,
        fmt::format("takes {:.2f} times the work on several cores as on one. It is not tracked, so "
                    "the cores slow each other, most likely in memory or a shared cache.",
                    1 + Where.Spent[Why] / Work));
  } else if (Why == Cause::Tracking) {
    advise(add("tracking", Cost,
               fmt::format("takes {:.2f} times the work with slaves as on one core, since they "
                           "track what it reads and writes.",
                           1 + Where.Spent[Why] / Work)),
           {"Keep working data in variables and arrays that are declared inside the loop, which "
            "need no tracking, and store each result once, at an index that follows from the "
            "counter."});
  } else if (Why == Cause::Squashed && Met && Counts.WrongPath * 2 <= Counts.Squashed) {
    explainObstacle(Cost);
  } else if (Why == Cause::Squashed && Counts.WrongPath * 2 > Counts.Squashed) {
    advise(add("wrong-path", Cost, "ran early on a path that the program did not take."),
           {"Name the likely arm with #pragma specc hint(true) or hint(false) before the branch."});
  } else if (Why == Cause::Squashed) {
    add("late", Cost,
        fmt::format("loses {} of its {} tasks without a conflict: the master got there first, or "
                    "the loop ended.",
                    Counts.Squashed, Counts.Squashed + Counts.Committed));
  } else if (Why == Cause::Committing && 2 * Counts.Tails > Tasks && Where.Source &&
             !Where.Source->Replayed.empty()) {
    advise(add("ordered", Cost,
               fmt::format("has the master repeat each update of {}, in order.",
                           quoteAll(Where.Source->Replayed))),
           {"Add up each iteration's part in a local variable, and update the shared one once. For "
            "floating point that changes the rounding."});
  } else if (Why == Cause::Committing && 2 * Counts.Setup > Where.Spent[Why]) {
    add("start-up", Cost, fmt::format("spends {} on starting slaves.", duration(Counts.Setup)));
  } else if (Why == Cause::Committing || Why == Cause::Transfer) {
    add(Why == Cause::Transfer ? "transfer" : "committing", Cost,
        fmt::format("moves much memory for its work: a task writes {} kB and stands for {}.",
                    Counts.LinesWritten * 64 / 1000 / Tasks, duration(Work / double(Tasks))));
  } else if (Loop && double(Loop->Trips) <= 16 * Cores) {
    advise(add("imbalance", Cost,
               fmt::format("has cores wait for the last of its {} iterations.", Loop->Trips)),
           {"Split its work into more, shorter iterations."});
  } else {
    add("waiting", Cost,
        InPlace ? "has cores wait while its addresses are checked, and for its last chunks."
                : "has cores wait for tasks to be issued or finished.");
  }
}

void Diagnosis::run() {
  if (Where.WouldGain || Lost < LeastCostShare * Cores * Books.Elapsed)
    return;
  if (Where.Kind == Place::Blocked) {
    add("blocked", Idle, "takes " + duration(Where.Alone) + ", which more cores cannot shorten.");
  } else if (!Where.Counts && !Where.Source) {
    add("no-loop", Idle, "runs on one core.");
  } else if (!Where.isCandidate() && !Where.Between && Where.Alone >= Where.Parallel) {
    advise(add("refused", Lost, "stays sequential: " + reasonOf(*Where.Source) + "."),
           remedyForRefusal(Where.Source->Refusal, Where.Source->Detail));
  } else if (Met && Met->Frequent && !Where.Between) {
    explainObstacle(Lost);
  } else {
    CoreTime Losses = Where.Spent;
    Losses[Where.isCandidate() ? Cause::Waiting : Cause::Outside] -= Where.Idle;
    constexpr std::array Causes{Cause::Tracking, Cause::Squashed, Cause::Waiting, Cause::Committing,
                                Cause::Transfer};
    // The runtime gives up a loop that does not pay, so what made it lose also idles the cores.
    bool GivenUp = Where.Parallel > LeastCostShare * Where.Alone && !Where.Between &&
                   Losses[Cause::Useful] - Where.Alone < ClearSpeedup * Where.Parallel;
    if (GivenUp)
      Losses[std::ranges::max(Causes, {}, [&](Cause Why) { return Losses[Why]; })] += Idle;
    else
      explainIdleCores();
    for (Cause Why : Causes)
      if (Where.Counts && Losses[Why] > 0)
        explainLoss(Why, Losses[Why]);
  }
}

} // namespace

std::string describe(const Place &Where) {
  if (Where.Kind == Place::Blocked)
    return "waiting for input, output or a timer";
  if (Where.Kind == Place::Code)
    return Where.Function.empty() ? "code that the trace cannot place"
                                  : "the code of " + Where.Function + " outside any loop";
  return fmt::format("the {} at {}", nounFor(Where), shortLocation(Where.Location));
}

std::vector<Finding> findLimits(const Trace &Run, const Account &Books, SourceFiles &Sources) {
  constexpr double LeastGain = 1.03;
  std::vector<Finding> All;
  for (const Place &Each : Books.Places)
    Diagnosis(Run, Books, Each, Sources, All).run();
  std::erase_if(All, [](const Finding &Each) { return Each.Share < LeastCostShare; });
  std::ranges::stable_sort(All, std::greater(), &Finding::Cost);
  All.resize(std::min(All.size(), MostFindings));
  for (Finding &Each : All)
    if (Each.Gain < LeastGain) {
      Each.Change.clear();
      Each.Gain = 1;
    }
  return All;
}

} // namespace specc::trace
