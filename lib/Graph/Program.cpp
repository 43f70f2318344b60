#include "Graph/Program.h"

#include "Explain/Remedies.h"

#include <array>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace specc {
namespace {

const char *explain(Reason Why) {
  switch (Why) {
  case Reason::Alone:
    return "nothing long and independent of it lies next to it";
  case Reason::Pragma:
    return "#pragma specc sequential applies to it";
  case Reason::TooSmall:
    return "it does a small, fixed amount of work";
  case Reason::Uncounted:
    return "it is an innermost loop with no trip count";
  case Reason::Unreachable:
    return "it is never reached";
  case Reason::CaseLabel:
    return "a switch outside it jumps into it";
  case Reason::ComputedGoto:
    return "it uses computed goto";
  case Reason::JumpInHeader:
    return "its header holds a statement";
  case Reason::FrameBound:
    return "it uses {}, which is tied to its function";
  case Reason::ReturnsTwice:
    return "its function calls {}, which returns twice";
  case Reason::LocalType:
    return "the type of '{}' cannot be written outside its function";
  case Reason::FunctionAttribute:
    return "its function has the attribute {}";
  case Reason::OptimizerDecides:
    return "it {}, and a copy of it might give another result";
  case Reason::OptimizedAway:
    return "the optimizer leaves no loop of it";
  case Reason::NotOutlined:
    return "it is not the same outside its function: {}";
  case Reason::MasterOnly:
    return "every iteration {}, which only the master can do";
  case Reason::Dependent:
    return "each short iteration needs {} from the one before";
  case Reason::OverBudget:
    return "it reaches more code than the compiler's budget allows; see --effort";
  case Reason::Unlikely:
    return "an iteration may need {} from earlier ones, and hotter loops have used the "
           "compiler's budget for such guesses; see --effort";
  }
  return "";
}

} // namespace

std::string Location::text() const { return fmt::format("{}:{}", File, Line); }

const char *nameOf(BlockKind Kind) {
  constexpr std::array Names{"loop", "branch", "function"};
  return Names.at(size_t(Kind));
}

std::string Refusal::text() const {
  bool NamesMemory = Why == Reason::Dependent || Why == Reason::Unlikely;
  return fmt::format(fmt::runtime(explain(Why)), NamesMemory ? quoteName(Detail) : Detail);
}

const char *describe(Treatment How) {
  constexpr std::array Phrases{"stepped",        "scratch",           "stamped",   "folded",
                               "computed ahead", "replayed in order", "speculated"};
  return Phrases.at(size_t(How));
}

std::string symbolOf(Version Kind, unsigned BlockId) {
  constexpr std::array Names{"native",     "tracked",    "forecast", "head",
                             "tail",       "inspector",  "in_place", "tiled",
                             "delegating", "plain_tail", "unhooked"};
  return fmt::format("specc_{}_{}", Names.at(size_t(Kind)), BlockId);
}

std::string symbolOfWavefront(unsigned BlockId, const std::string &Part) {
  return fmt::format("specc_wavefront_{}_{}", BlockId, Part);
}

std::string symbolOfStage(unsigned BlockId, unsigned Stage) {
  return fmt::format("specc_stage_{}_{}", BlockId, Stage);
}

std::vector<Block *> Program::hooked() {
  std::vector<Block *> Found;
  for (Block &Each : llvm::concat<Block>(Sequences, Blocks))
    if (!Each.Refused)
      Found.push_back(&Each);
  return Found;
}

std::vector<const Block *> Program::hooked() const {
  std::vector<Block *> Found = const_cast<Program *>(this)->hooked();
  return {Found.begin(), Found.end()};
}

std::string summarize(const Block &Subject) {
  if (Subject.Refused && Subject.AsStage)
    return fmt::format("{} can run out of order {}", nameOf(Subject.Kind),
                       Subject.AsStage == Version::InPlace ? "in place or on slaves" : "on slaves");
  if (Subject.Refused)
    return fmt::format("{} stays sequential: {}", nameOf(Subject.Kind), Subject.Refused->text());
  std::string Text = fmt::format(
      "{} can run in parallel {}", nameOf(Subject.Kind),
      Subject.How.Versions.contains(Version::InPlace) ? "in place or on slaves" : "on slaves");
  if (Subject.How.Wavefront)
    Text += ", or as a wavefront";
  if (Subject.How.Versions.contains(Version::Tiled))
    Text += ", or in tiles";
  for (const CarriedValue &Value : Subject.How.Values)
    Text += fmt::format("; {} is {}", quoteName(Value.Name), describe(Value.How));
  if (Subject.How.Unoptimized)
    Text += "; its tasks are not optimized, see --effort";
  return Text;
}

} // namespace specc
