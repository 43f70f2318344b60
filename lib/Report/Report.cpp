#include "Report/Report.h"

#include "Report/Findings.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <cmath>
#include <set>

namespace specc::trace {
namespace {

constexpr const char *Head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>specc report</title>
<style>
body { font: 15px/1.45 sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em; color: #222 }
h2 { font-size: 1.15em; margin-top: 1.8em }
svg { width: 100%; font-size: 12px }
td, th { padding: .1em 1.5em .1em 0; text-align: left }
.bar { display: flex; height: 1.5em; margin-bottom: .5em }
.key { margin-right: 1.2em; white-space: nowrap }
.key i { display: inline-block; width: .8em; height: .8em; margin-right: .3em }
.block { border: 1px solid #bbb; border-radius: 5px; margin: .4em 0; padding: .3em .6em }
.parallel { border-color: #2a9d55; background: #f3fbf5 }
.block small { display: block; color: #555 }
.block b { float: right; font-weight: normal; margin-left: 1em }
.block small.tie { color: #b3261e }
</style>
)";

const char *colourOf(const std::string &What) {
  static const std::map<std::string, const char *> Colours{
      {"committed", "#2a9d55"},       {"busy", "#2a9d55"},      {"squashed", "#d6332c"},
      {"failed", "#d6332c"},          {"in place", "#1b6ca8"},  {"data movement", "#1b6ca8"},
      {"synchronization", "#e9a820"}, {"imbalance", "#8e5bb5"}, {"overflow", "#7a4a21"},
      {"running alone", "#666"}};
  return Colours.contains(What) ? Colours.at(What) : "#ddd";
}

std::string escape(llvm::StringRef Text) {
  std::string Safe;
  llvm::raw_string_ostream Stream(Safe);
  llvm::printHTMLEscaped(Text, Stream);
  return Safe;
}

std::string place(const std::string &Location) {
  return escape(llvm::sys::path::filename(Location));
}

std::string key(const std::string &What, const std::string &Figure = "") {
  return fmt::format(R"(<span class="key"><i style="background:{}"></i>{}{}</span> )",
                     colourOf(What), What, Figure);
}

std::string nameOfLane(uint64_t Lane) {
  return Lane == 0 ? "master" : fmt::format("slave {}", Lane - 1);
}

std::string timeSplit(const Trace &Run) {
  std::string Bar;
  std::string Keys;
  for (const auto &[Name, Share] : splitTime(Run)) {
    Bar += fmt::format(R"(<div style="width:{:.2f}%;background:{}"></div>)", 100 * Share,
                       colourOf(Name));
    Keys += key(Name, fmt::format(" {:.1f}%", 100 * Share));
  }
  return fmt::format("<h2>Where the workers' time went</h2>\n<div class=\"bar\">{}</div>{}\n", Bar,
                     Keys);
}

std::string timeline(const Trace &Run) {
  constexpr double Left = 70, Width = 890, LaneHeight = 22;
  uint64_t Lanes = 1;
  for (const Span &Each : Run.Timeline)
    Lanes = std::max(Lanes, Each.Lane + 1);
  double Bottom = LaneHeight * double(Lanes);
  auto X = [&](Seconds When) { return Left + Width * When / Run.Length; };
  std::string Text =
      fmt::format("<h2>Timeline</h2>\n<svg viewBox=\"0 0 990 {}\" role=\"img\">\n", Bottom + 18);
  for (uint64_t Lane = 0; Lane < Lanes; ++Lane)
    Text +=
        fmt::format(R"(<text y="{}">{}</text>)", LaneHeight * double(Lane) + 14, nameOfLane(Lane));
  Text += fmt::format(R"(<rect x="{}" width="{}" height="18" fill="{}"/>)", Left, Width,
                      colourOf("running alone"));
  for (const Span &Each : Run.Timeline) {
    // A merged span is as tall as it was busy. Squashes hang from the top, so neither hides the
    // other.
    double Height = std::clamp(18 * Each.Busy / std::max(Each.End - Each.Begin, 1e-9), 1.0, 18.0);
    Text += fmt::format(
        "<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\" fill=\"{}\"><title>{}: "
        "{} {}, {:.2f} ms</title></rect>\n",
        X(Each.Begin), LaneHeight * double(Each.Lane) + (Each.What == "squashed" ? 0 : 18 - Height),
        std::max(X(Each.End) - X(Each.Begin) - 0.4, 0.4), Height, colourOf(Each.What),
        place(Run.locationOf(Each)), Each.Count, escape(Each.What), 1e3 * Each.Busy);
  }
  double Step = std::pow(10, std::floor(std::log10(Run.Length / 2)));
  Step *= Run.Length / Step > 10 ? 2 : 1;
  for (int Tick = 0; Tick * Step <= Run.Length; ++Tick)
    Text += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:g} s</text>)",
                        X(Tick * Step), Bottom + 12, Tick * Step);
  Text += "</svg>\n";
  for (const char *What :
       {"running alone", "waiting", "in place", "committed", "squashed", "overflow"})
    Text += key(What);
  return Text;
}

std::string predictors(const Trace &Run) {
  std::map<std::string, Score> Scores = scorePredictors(Run);
  std::string Text = "<h2>Predictors</h2>\n<table><tr><th>Predictor<th>Guesses<th>Right\n";
  for (const char *Name : {"last", "stride", "context", "branch", "forecast"}) {
    uint64_t Guesses = Scores[Name].Right + Scores[Name].Wrong;
    Text += fmt::format("<tr><td>{}<td>{}<td>{}\n", Name, Guesses,
                        Guesses == 0 ? ""
                                     : fmt::format("{:.1f}%", 100.0 * double(Scores[Name].Right) /
                                                                  double(Guesses)));
  }
  return Text + "</table>\n";
}

/// The earlier stages whose results the block needs.
std::string needsOf(const Trace &Run, const SourceBlock &Subject) {
  std::set<std::string> Places;
  for (const std::optional<Block> &Sequence : Run.Blocks)
    for (size_t Own = 0; Sequence && Own < Sequence->Stages.size(); ++Own)
      for (size_t Other = 0;
           Sequence->Stages[Own].Location == Subject.Location && Other < Sequence->Stages.size();
           ++Other)
        if ((Sequence->Stages[Own].Needs >> Other & 1) != 0 && Sequence->Stages[Other].Heavy)
          Places.insert(place(Sequence->Stages[Other].Location));
  return Places.empty() ? "" : "<small>&larr; needs " + llvm::join(Places, ", ") + "</small>";
}

std::string openBlock(const Trace &Run, const SourceBlock &Subject) {
  const Statistics *Counts = Run.countsOf(Subject.Kind, Subject.Location);
  std::string Text = fmt::format(R"(<div class="block{}">)",
                                 Counts && Counts->ParallelWork > 0 ? " parallel" : "");
  if (Counts && Counts->Wall >= 0.0005)
    Text += fmt::format("<b>{:.3f} s, {:.0f}%</b>", Counts->Wall, 100 * Counts->Wall / Run.Length);
  Text += fmt::format("{} <code>{}</code><small>{}</small>{}", place(Subject.Location),
                      escape(Subject.Source), escape(Subject.Plan), needsOf(Run, Subject));
  if (!Counts)
    return Text;
  if (Counts->Committed + Counts->Squashed + Counts->IterationsInPlace != 0)
    Text += fmt::format("<small>{} tasks committed, {} squashed; {} iterations in place</small>",
                        Counts->Committed, Counts->Squashed, Counts->IterationsInPlace);
  for (const Conflict &Each : llvm::ArrayRef(Counts->Conflicts).take_front(3))
    Text +=
        fmt::format(R"(<small class="tie">&#8635; {}: {} &rarr; {}, {} times</small>)",
                    escape(Each.Variable), place(Each.WrittenAt), place(Each.ReadAt), Each.Count);
  return Text + "\n";
}

std::string blockGraph(const Trace &Run) {
  std::map<std::string, Seconds> Longest;
  for (const SourceBlock &Each : Run.Outline)
    if (const Statistics *Counts = Run.countsOf(Each.Kind, Each.Location))
      Longest[Each.Function] = std::max(Longest[Each.Function], Counts->Wall);
  std::string Text = "<h2>Blocks</h2>\n<p>Green blocks ran in parallel. Times are the master's, "
                     "and leave out entries too short to look at.</p>\n";
  for (auto Next = Run.Outline.begin(); Next != Run.Outline.end();) {
    const std::string &Function = Next->Function;
    Text += fmt::format("<details{}><summary><code>{}</code></summary>\n",
                        Longest[Function] > Run.Length / 100 ? " open" : "", escape(Function));
    uint64_t Open = 0;
    for (; Next != Run.Outline.end() && Next->Function == Function; ++Next, ++Open) {
      for (; Open > Next->Depth; --Open)
        Text += "</div>";
      Text += openBlock(Run, *Next);
    }
    for (; Open > 0; --Open)
      Text += "</div>";
    Text += "</details>\n";
  }
  return Text;
}

} // namespace

std::string renderHtml(const Trace &Run) {
  std::string Text =
      fmt::format("{}<h1>specc report</h1>\n<p>{}</p>\n<h2>What limits this program</h2>\n<ol>\n",
                  Head, headline(Run));
  for (const std::string &Limit : findLimits(Run))
    Text += "<li>" + escape(Limit) + "\n";
  return Text + "</ol>\n" + timeSplit(Run) + timeline(Run) + predictors(Run) + blockGraph(Run) +
         "</html>\n";
}

std::string renderEvents(const Trace &Run) {
  using llvm::json::Object;
  llvm::json::Array Events;
  std::set<uint64_t> Lanes{0};
  for (const Span &Each : Run.Timeline) {
    // Events of one thread may not overlap, and merged spans of two kinds do.
    Lanes.insert(Each.Lane);
    Events.push_back(
        Object{{"ph", "X"},
               {"pid", Each.Lane},
               {"tid", Each.What == "committed" || Each.What == "waiting" ? 0 : 1},
               {"name", Each.What + " " + llvm::sys::path::filename(Run.locationOf(Each)).str()},
               {"cat", Each.What},
               {"ts", 1e6 * Each.Begin},
               {"dur", 1e6 * (Each.End - Each.Begin)},
               {"args", Object{{"count", Each.Count}}}});
  }
  for (uint64_t Lane : Lanes)
    Events.push_back(Object{{"ph", "M"},
                            {"pid", Lane},
                            {"name", "process_name"},
                            {"args", Object{{"name", nameOfLane(Lane)}}}});
  return llvm::formatv("{0}\n", llvm::json::Value(Object{{"traceEvents", std::move(Events)}}));
}

} // namespace specc::trace
