#include "Graph/Json.h"

#include "Explain/Page.h"
#include "Explain/Remedies.h"
#include "Graph/Calls.h"

#include <fmt/format.h>
#include <llvm/Support/FormatVariadic.h>

namespace json = llvm::json;

namespace specc {
namespace {

constexpr int FormatVersion = 1;

json::Array jsonTexts(const std::vector<std::string> &Texts) {
  json::Array All;
  for (const std::string &Text : Texts)
    All.push_back(jsonText(Text));
  return All;
}

/// Those that a report tells apart.
const char *nameOfReason(Reason Why) {
  static const std::map<Reason, const char *> Names{
      {Reason::Pragma, "pragma"},
      {Reason::CaseLabel, "case-label"},
      {Reason::ComputedGoto, "computed-goto"},
      {Reason::JumpInHeader, "jump-in-header"},
      {Reason::FrameBound, "frame-bound"},
      {Reason::ReturnsTwice, "returns-twice"},
      {Reason::LocalType, "local-type"},
      {Reason::FunctionAttribute, "function-attribute"},
      {Reason::MasterOnly, "master-only"},
      {Reason::Dependent, "dependent"},
      {Reason::OverBudget, "over-budget"},
      {Reason::Unlikely, "over-budget"}};
  return Names.contains(Why) ? Names.at(Why) : "other";
}

json::Array valuesThatAre(const Block &Loop, Treatment How) {
  json::Array Names;
  for (const CarriedValue &Value : Loop.How.Values)
    if (Value.How == How)
      Names.push_back(jsonText(Value.Name));
  return Names;
}

/// What specc does about the dependence.
std::string remedyOf(const Program &Whole, const Edge &Subject) {
  const Block &From = Whole.Blocks[Subject.From];
  if (Subject.Kind == Dependence::Control)
    return Subject.Speculated ? "it may run before its turn is certain" : "it waits for its turn";
  if (Subject.From != Subject.To && !(From.AsStage && Whole.Blocks[Subject.To].AsStage))
    return "the blocks run in order";
  if (Subject.From != Subject.To)
    return Subject.Kind == Dependence::RAW
               ? "the later block gets the earlier one's result"
               : "each task writes to its own copy, and they commit in order";
  if (From.Refused)
    return "the iterations run in order";
  std::vector<std::string> Parts;
  for (const CarriedValue &Value : From.How.Values)
    if (llvm::is_contained(Subject.Variables, Value.Name))
      Parts.push_back(fmt::format("{} is {}", quoteName(Value.Name), describe(Value.How)));
  return fmt::format("{}", fmt::join(Parts, "; "));
}

json::Object graphAsJson(const Program &Whole, const BlockGraph &Graph) {
  CallGraph Calls = findCalls(Whole);
  std::vector<std::string> Headings = writtenHeadings(Whole);
  json::Array Blocks, Edges, Functions;
  for (const auto &[Index, Subject] : llvm::enumerate(Whole.Blocks))
    Blocks.push_back(json::Object{
        {"id", Index},
        {"kind", nameOf(Subject.Kind)},
        {"parent", Subject.Parent},
        {"function", jsonText(Subject.Function)},
        {"callee", Calls.CalleeOf[Index]},
        {"location", jsonText(Subject.Begin.text())},
        {"last_line", Subject.End.Line},
        {"source", jsonText(Subject.Heading)},
        {"written", jsonText(Headings[Index])},
        {"parallel", Subject.isParallel()},
        {"plan", jsonText(summarize(Subject))},
        {"change",
         jsonText(Subject.isParallel() ? ""
                                       : remedyForRefusal(nameOfReason(Subject.Refused->Why),
                                                          Subject.Refused->Detail)
                                             .Change)},
        {"reads", jsonTexts(namesOf(Graph.Sets[Index].Reads))},
        {"writes", jsonTexts(namesOf(Graph.Sets[Index].Writes))},
    });
  for (const Edge &Each : Graph.Edges)
    Edges.push_back(json::Object{{"from", Each.From},
                                 {"to", Each.To},
                                 {"kind", nameOf(Each.Kind)},
                                 {"remedy", jsonText(remedyOf(Whole, Each))},
                                 {"speculated", Each.Speculated},
                                 {"variables", jsonTexts(Each.Variables)}});
  for (const CallGraph::Function &Each : Calls.Functions)
    Functions.push_back(json::Object{
        {"name", jsonText(Each.Name)}, {"file", jsonText(Each.File)}, {"blocks", Each.Blocks}});
  return json::Object{{"version", FormatVersion},  {"blocks", std::move(Blocks)},
                      {"edges", std::move(Edges)}, {"functions", std::move(Functions)},
                      {"hot_path", Calls.HotPath}, {"hottest", Calls.Hottest}};
}

} // namespace

json::Value jsonText(llvm::StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::string renderOutline(const Program &Whole) {
  json::Array Blocks;
  // Of each block, how many listed ones lie around its contents.
  std::vector<unsigned> Depths;
  for (const Block &Subject : Whole.Blocks) {
    bool Listed = Subject.Kind == BlockKind::Loop || Subject.isParallel();
    unsigned Depth = Subject.Parent ? Depths[*Subject.Parent] : 0;
    Depths.push_back(Depth + (Listed ? 1 : 0));
    if (!Listed)
      continue;
    json::Object Entry{
        {"kind", nameOf(Subject.Kind)},           {"depth", Depth},
        {"function", jsonText(Subject.Function)}, {"location", jsonText(Subject.Begin.text())},
        {"source", jsonText(Subject.Heading)},    {"plan", jsonText(summarize(Subject))},
        {"last_line", Subject.End.Line}};
    if (Subject.Refused && Subject.Kind == BlockKind::Loop) {
      Entry["refusal"] = nameOfReason(Subject.Refused->Why);
      Entry["detail"] = jsonText(Subject.Refused->Detail);
    } else {
      Entry["speculated"] = valuesThatAre(Subject, Treatment::Speculated);
      Entry["replayed"] = valuesThatAre(Subject, Treatment::Tail);
    }
    Blocks.push_back(std::move(Entry));
  }
  return llvm::formatv("{0}", json::Value(std::move(Blocks)));
}

std::string renderJson(const Program &Whole, const BlockGraph &Graph) {
  return llvm::formatv("{0:2}\n", json::Value(graphAsJson(Whole, Graph)));
}

llvm::Expected<std::string> renderPage(const Program &Whole, const BlockGraph &Graph) {
  return assemblePage("Block graph", graphAsJson(Whole, Graph), {"graph.js"});
}

} // namespace specc
