#include "Graph/Program.h"

#include <array>
#include <fmt/format.h>

namespace specc {
namespace {

const char *explain(Reason Why) {
  switch (Why) {
  case Reason::NotALoop:
    return "it runs in parallel only as part of a loop";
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
  case Reason::StaticLocal:
    return "it declares the static variable '{}'";
  case Reason::LocalType:
    return "the type of '{}' cannot be written outside its function";
  case Reason::CompilerHint:
    return "it or its function has its own optimization settings";
  case Reason::FloatPragma:
    return "its file changes floating-point rules with a pragma";
  case Reason::NotOutlined:
    return "it does not compile outside its function: {}";
  case Reason::MasterOnly:
    return "every iteration {}, which only the master can do";
  case Reason::Dependent:
    return "each short iteration needs '{}' from the one before";
  case Reason::OverBudget:
    return "it reaches more code than the compiler's budget allows";
  }
  return "";
}

} // namespace

std::string Location::text() const { return fmt::format("{}:{}", File, Line); }

const char *nameOf(BlockKind Kind) {
  constexpr std::array Names{"loop", "branch", "function"};
  return Names.at(size_t(Kind));
}

std::string Refusal::text() const { return fmt::format(fmt::runtime(explain(Why)), Detail); }

const char *describe(Treatment How) {
  constexpr std::array Phrases{"stepped", "folded", "computed ahead", "replayed in order",
                               "speculated"};
  return Phrases.at(size_t(How));
}

std::string symbolOf(Version Kind, unsigned BlockId) {
  constexpr std::array Names{"native", "tracked",   "forecast", "head",
                             "tail",   "inspector", "in_place"};
  return fmt::format("specc_{}_{}", Names.at(size_t(Kind)), BlockId);
}

std::string summarize(const Block &Subject) {
  if (Subject.Refused)
    return fmt::format("{} stays sequential: {}", nameOf(Subject.Kind), Subject.Refused->text());
  std::string Text = fmt::format(
      "{} can run in parallel {}", nameOf(Subject.Kind),
      Subject.How.Versions.contains(Version::InPlace) ? "in place or on slaves" : "on slaves");
  for (const CarriedValue &Value : Subject.How.Values)
    Text += fmt::format("; '{}' is {}", Value.Name, describe(Value.How));
  return Text;
}

} // namespace specc
