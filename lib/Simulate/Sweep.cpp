#include "Simulate/Sweep.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace specc::trace {
namespace {

uint64_t sum(const Simulation &Result, uint64_t LoopOutcome::*Count) {
  uint64_t Total = 0;
  for (const auto &[Id, Loop] : Result.Loops)
    Total += Loop.*Count;
  return Total;
}

} // namespace

Expected<std::vector<unsigned>> parseSlaveCounts(StringRef Text) {
  auto Parse = [](StringRef Word, unsigned &Count) {
    Count = Machine::MostSlaves;
    return Word.trim() == "unlimited" ||
           (!Word.trim().getAsInteger(10, Count) && Count - 1 < Machine::MostSlaves);
  };
  std::vector<unsigned> Counts;
  for (StringRef Part : split(Text, ',')) {
    auto [From, To] = Part.split("..");
    unsigned Low = 0;
    unsigned High = 0;
    if (!Parse(From, Low) || !Parse(Part.contains("..") ? To : From, High) || High < Low)
      return createStringError(
          "--slaves takes numbers from 1 to 4096, ranges such as 1..64, or 'unlimited', not '" +
          Part + "'");
    for (; Low < High; Low *= 2)
      Counts.push_back(Low);
    Counts.push_back(High);
  }
  return Counts;
}

Sweep::Sweep(const Trace &Run, Machine Given, const std::vector<unsigned> &Counts)
    : Run(Run), On(Given), T1(Run.Tree->Total / On.Speed), TInfinity(criticalPath(Run, On)) {
  std::vector<Point> Curve;
  for (unsigned Slaves : Counts) {
    On.Slaves = Slaves;
    Results.emplace_back(Slaves, simulate(Run, On));
    Curve.push_back({Slaves, Results.back().second.Time});
    TInfinity = std::min(TInfinity, Curve.back().Time);
  }
  Fitted = fitModel(T1, TInfinity, Curve);
}

std::string Sweep::asText() const {
  const Costs &Cost = On.Cost;
  std::string Text =
      fmt::format("Simulated, on {} slaves.\nCosts: initialization {:.3g} s, start-up {:.3g} s, "
                  "transmission {:.3g} s a byte, update {:.3g} s a line, deletion {:.3g} s\n\n"
                  "   slaves   seconds  speedup  committed  squashed\n",
                  On.Remote ? "remote" : "local", Cost.Initialization, Cost.StartUp,
                  Cost.Transmission, Cost.Update, Cost.Deletion);
  for (const auto &[Slaves, Result] : Results)
    Text += fmt::format("{:>9} {:9.3f} {:8.2f} {:10} {:9}\n",
                        Slaves == Machine::MostSlaves ? "unlimited" : std::to_string(Slaves),
                        Result.Time, Result.Speedup, sum(Result, &LoopOutcome::Committed),
                        sum(Result, &LoopOutcome::Squashed));
  Text += "\n";
  for (const auto &[Id, Loop] : Results.back().second.Loops)
    if (Loop.Sequential > T1 / 20)
      Text += fmt::format("{}: {:.1f} times faster {}{}\n",
                          sys::path::filename(Run.Blocks[Id]->Location).str(),
                          Loop.Sequential / Loop.Parallel,
                          Loop.InTeam    ? "in a team"
                          : Loop.InPlace ? "in place"
                                         : fmt::format("on slaves, with the master {:.0f}% busy",
                                                       100 * Loop.MasterBusy / Loop.Parallel),
                          Loop.Sampled ? "" : "; no sample shows its dependences");
  Text += fmt::format("Work T1 = {:.3f} s, critical path Tinf = {:.4f} s, parallelism {:.1f}\n", T1,
                      TInfinity, T1 / TInfinity);
  if (Fitted)
    Text += fmt::format("Tp = {:.3f} T1/P + {:.3g} Tinf + P * {:.3g} s, with R^2 = {:.4f}\n",
                        Fitted->C1, Fitted->CInfinity, Fitted->Ts, Fitted->Fit);
  return Text;
}

std::string Sweep::asJson() const {
  json::Array Curve;
  for (const auto &[Slaves, Result] : Results)
    Curve.push_back(json::Object{{"slaves", Slaves},
                                 {"seconds", Result.Time},
                                 {"speedup", Result.Speedup},
                                 {"spread", Result.Spread},
                                 {"tasks_committed", sum(Result, &LoopOutcome::Committed)},
                                 {"tasks_squashed", sum(Result, &LoopOutcome::Squashed)}});
  json::Object Top =
      Curve.size() == 1 ? *Curve.front().getAsObject() : json::Object{{"curve", std::move(Curve)}};
  Top["version"] = 1;
  Top["simulated"] = true;
  Top["work"] = T1;
  Top["critical_path"] = TInfinity;
  if (Fitted)
    Top["model"] = json::Object{{"c1", Fitted->C1},
                                {"c_infinity", Fitted->CInfinity},
                                {"ts", Fitted->Ts},
                                {"r_squared", Fitted->Fit}};
  return formatv("{0:2}\n", json::Value(std::move(Top)));
}

Expected<std::string> Sweep::asSvg() const {
  std::string Script =
      "set terminal svg size 640,420 background 'white'\nset logscale xy 2\nset key left top\nset "
      "grid\nset xlabel 'slaves'\nset ylabel 'simulated speedup'\n"
      "plot x title 'ideal' dashtype 2 linecolor 'grey', '-' title 'simulated' with linespoints "
      "pointtype 7\n";
  for (const auto &[Slaves, Result] : Results)
    Script += fmt::format("{} {}\n", Slaves, Result.Speedup);
  ErrorOr<std::string> Gnuplot = sys::findProgramByName("gnuplot");
  if (!Gnuplot)
    return createStringError("--plot needs gnuplot");
  SmallString<128> Input;
  SmallString<128> Output;
  for (SmallString<128> *Path : {&Input, &Output})
    if (std::error_code Problem = sys::fs::createTemporaryFile("specc", "plot", *Path))
      return errorCodeToError(Problem);
  FileRemover RemoveInput(Input);
  FileRemover RemoveOutput(Output);
  if (Error Problem = writeToOutput(
          Input, [&](raw_ostream &Stream) { return Stream << Script << "e\n", Error::success(); }))
    return Problem;
  if (sys::ExecuteAndWait(*Gnuplot, {"gnuplot"}, std::nullopt,
                          {Input.str(), Output.str(), std::nullopt}) != 0)
    return createStringError("gnuplot failed");
  auto Picture = MemoryBuffer::getFile(Output);
  if (!Picture)
    return errorCodeToError(Picture.getError());
  return (*Picture)->getBuffer().str();
}

} // namespace specc::trace
