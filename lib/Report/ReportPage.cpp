#include "Report/ReportPage.h"

#include "Explain/Page.h"

#include <llvm/Support/FormatVariadic.h>

using llvm::json::Array;
using llvm::json::Object;

namespace specc::trace {
namespace {

constexpr int ReportVersion = 1;

Object timesAsJson(const CoreTime &Spent) {
  Object Times;
  for (Cause Why : AllCauses)
    Times[nameOf(Why)] = Spent[Why];
  return Times;
}

/// The line with some around it.
Object excerptOf(SourceFiles &Sources, const std::string &Location, uint64_t Before,
                 uint64_t After) {
  SourceLine Where = SourceLine::parse(Location);
  llvm::ArrayRef<std::string> Lines = Sources.linesOf(Where.File);
  uint64_t First = Where.Line - std::min(Before, Where.Line - 1);
  Lines = Where.Line - 1 < Lines.size()
              ? Lines.drop_front(First - 1).take_front(Where.Line - First + 1 + After)
              : Lines.take_front(0);
  return Object{
      {"location", Location}, {"line", Where.Line}, {"first", First}, {"lines", Array(Lines)}};
}

Object countsAsJson(const Statistics &Counts) {
  constexpr size_t MostConflicts = 5;
  Array Conflicts, Endings, Guesses;
  for (const Conflict &Each : llvm::ArrayRef(Counts.Conflicts).take_front(MostConflicts))
    Conflicts.push_back(Array{Each.Variable, Each.WrittenAt, Each.ReadAt, Each.Count});
  for (const Ending &Each : Counts.GivenBack)
    Endings.push_back(Array{Each.Reason, Each.Count});
  for (const auto &[Name, Made] : Counts.Guesses)
    if (Made.Right + Made.Wrong != 0)
      Guesses.push_back(Array{Name, Made.Right, Made.Right + Made.Wrong});
  return Object{{"committed", Counts.Committed},          {"squashed", Counts.Squashed},
                {"on_slaves", Counts.IterationsOnSlaves}, {"in_place", Counts.IterationsInPlace},
                {"conflicts", std::move(Conflicts)},      {"given_back", std::move(Endings)},
                {"guesses", std::move(Guesses)}};
}

Object placeAsJson(const Place &Where, SourceFiles &Sources) {
  constexpr uint64_t MostLines = 24;
  SourceLine Begin = SourceLine::parse(Where.Location);
  Object Made{{"kind", Where.Kind},
              {"name", describe(Where)},
              {"location", Where.Location},
              {"function", Where.Function},
              {"seconds_alone", Where.Alone},
              {"seconds_parallel", Where.Parallel},
              {"account", timesAsJson(Where.Spent)}};
  uint64_t Last = Where.Source ? std::max(Where.Source->LastLine, Begin.Line + 1) : Begin.Line + 2;
  if (Begin.Line != 0)
    Made["excerpt"] = excerptOf(Sources, Where.Location, Where.Source ? 0 : 2,
                                std::min(Last - Begin.Line, MostLines));
  if (Where.Source) {
    Made["source"] = Sources.asWritten(Begin, Where.Source->Source);
    Made["plan"] = Where.Source->Plan;
  }
  if (Where.Counts)
    Made["counts"] = countsAsJson(*Where.Counts);
  return Made;
}

std::map<const Place *, size_t> numberPlaces(const Account &Books) {
  std::map<const Place *, size_t> Numbers;
  for (const Place &Each : Books.Places)
    Numbers.emplace(&Each, Numbers.size());
  return Numbers;
}

Object studyAsJson(Study &Results) {
  std::map<const Place *, size_t> Numbers = numberPlaces(Results.Books);
  Array Places, Findings;
  for (const Place &Each : Results.Books.Places)
    Places.push_back(placeAsJson(Each, Results.Sources));
  for (const Finding &Each : Results.Findings) {
    Array Marks;
    for (const Finding::Mark &Mark : Each.Marks) {
      Object Excerpt = excerptOf(Results.Sources, Mark.Location, 2, 2);
      Excerpt["label"] = Mark.Label;
      Marks.push_back(std::move(Excerpt));
    }
    Findings.push_back(Object{{"kind", Each.Kind},
                              {"place", Numbers[Each.Where]},
                              {"seconds", Each.Cost},
                              {"share", Each.Share},
                              {"text", Each.Text},
                              {"marks", std::move(Marks)},
                              {"change", Each.Change},
                              {"gain", Each.Gain},
                              {"outlook", Study::outlook(Each)},
                              {"nest", Each.Nest}});
  }
  return Object{
      {"version", ReportVersion},           {"program", Results.name()},
      {"seconds", Results.Books.Elapsed},   {"cores", Results.Run.Workers},
      {"speedup", Results.Books.speedup()}, {"account", timesAsJson(Results.Books.spent())},
      {"places", std::move(Places)},        {"findings", std::move(Findings)},
      {"caveats", Results.Caveats}};
}

/// Each span is [lane, activity, place, begin, end, busy, count]. Later ones are drawn on top.
Array timelineAsJson(const Study &Results) {
  std::map<const Place *, size_t> Numbers = numberPlaces(Results.Books);
  std::map<std::pair<std::string, std::string>, size_t> ByLocation;
  for (auto [Where, Number] : Numbers)
    ByLocation[{Where->Kind, Where->Location}] = Number;
  Array Spans;
  for (const Account::AloneSpan &Each : Results.Books.AloneSpans)
    Spans.push_back(
        Array{0, "alone", Numbers[Each.Where], Each.Begin, Each.End, Each.End - Each.Begin, 1});
  for (const Span &Each : Results.Run.Timeline)
    if (auto Found = ByLocation.find({Results.Run.kindOf(Each), Results.Run.locationOf(Each)});
        Found != ByLocation.end())
      Spans.push_back(
          Array{Each.Lane, Each.What, Found->second, Each.Begin, Each.End, Each.Busy, Each.Count});
  return Spans;
}

} // namespace

std::string renderJson(Study &Results) {
  return llvm::formatv("{0:2}\n", llvm::json::Value(studyAsJson(Results)));
}

llvm::Expected<std::string> renderPage(Study &Results) {
  Array Causes, Outline;
  for (Cause Why : AllCauses)
    Causes.push_back(Array{nameOf(Why), meaningOf(Why)});
  for (const SourceBlock &Each : Results.Run.Outline)
    Outline.push_back(
        Array{Each.Location, Each.Function,
              Results.Sources.asWritten(SourceLine::parse(Each.Location), Each.Source), Each.Plan});
  Object Data = studyAsJson(Results);
  Data["headline"] = Results.headline();
  Data["command"] = Results.Run.Program.Command;
  Data["causes"] = std::move(Causes);
  Data["outline"] = std::move(Outline);
  Data["timeline"] = timelineAsJson(Results);
  return assemblePage(Results.name() + ": specc report", std::move(Data),
                      {"d3.js", "timeline.js", "report.js"});
}

} // namespace specc::trace
