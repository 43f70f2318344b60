#include "Graph/Json.h"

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
    if (Listed)
      Blocks.push_back(json::Object{{"kind", nameOf(Subject.Kind)},
                                    {"depth", Depth},
                                    {"function", jsonText(Subject.Function)},
                                    {"location", jsonText(Subject.Begin.text())},
                                    {"source", jsonText(Subject.Heading)},
                                    {"plan", jsonText(summarize(Subject))}});
  }
  return llvm::formatv("{0}", json::Value(std::move(Blocks)));
}

std::string renderJson(const Program &Whole, const BlockGraph &Graph) {
  json::Array Blocks;
  for (const auto &[Index, Subject] : llvm::enumerate(Whole.Blocks))
    Blocks.push_back(json::Object{
        {"id", Index},
        {"kind", nameOf(Subject.Kind)},
        {"parent", Subject.Parent},
        {"function", jsonText(Subject.Function)},
        {"location", jsonText(Subject.Begin.text())},
        {"last_line", Subject.End.Line},
        {"source", jsonText(Subject.Heading)},
        {"parallel", Subject.isParallel()},
        {"plan", jsonText(summarize(Subject))},
        {"reads", jsonTexts(namesOf(Graph.Sets[Index].Reads))},
        {"writes", jsonTexts(namesOf(Graph.Sets[Index].Writes))},
    });
  json::Array Edges;
  for (const Edge &Each : Graph.Edges)
    Edges.push_back(json::Object{{"from", Each.From},
                                 {"to", Each.To},
                                 {"kind", nameOf(Each.Kind)},
                                 {"speculated", Each.Speculated},
                                 {"variables", jsonTexts(Each.Variables)}});
  return llvm::formatv("{0:2}\n", json::Value(json::Object{{"version", FormatVersion},
                                                           {"blocks", std::move(Blocks)},
                                                           {"edges", std::move(Edges)}}));
}

} // namespace specc
