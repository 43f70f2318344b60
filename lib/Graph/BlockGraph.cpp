#include "Graph/BlockGraph.h"

#include "Explain/SourceFiles.h"

#include <algorithm>
#include <array>
#include <map>

namespace specc {
namespace {

/// Between blocks that follow one another at one level. Each edge comes from the
/// nearest block that causes it, since the others follow by transitivity.
void connectSiblings(const std::vector<size_t> &Siblings, BlockGraph &Graph) {
  std::map<Variable, size_t> LastWriter;
  std::map<Variable, std::vector<size_t>> ReadersSince;
  for (size_t Index : Siblings) {
    const AccessSets &Sets = Graph.Sets[Index];
    std::map<std::pair<size_t, Dependence>, std::set<Variable>> Causes;
    for (const Variable &Read : Sets.Reads)
      if (LastWriter.contains(Read))
        Causes[{LastWriter[Read], Dependence::RAW}].insert(Read);
    for (const Variable &Written : Sets.Writes) {
      if (LastWriter.contains(Written) && !Sets.Reads.contains(Written))
        Causes[{LastWriter[Written], Dependence::WAW}].insert(Written);
      for (size_t Reader : ReadersSince[Written])
        Causes[{Reader, Dependence::WAR}].insert(Written);
      ReadersSince[Written].clear();
      LastWriter[Written] = Index;
    }
    for (const Variable &Read : Sets.Reads)
      if (!Sets.Writes.contains(Read))
        ReadersSince[Read].push_back(Index);
    for (const auto &[Source, Variables] : Causes)
      Graph.Edges.push_back({Source.first, Index, Source.second, false, namesOf(Variables)});
  }
}

void connectIterations(const Block &Loop, size_t Index, BlockGraph &Graph) {
  const AccessSets &Sets = Graph.Sets[Index];
  if (Loop.Refused) {
    std::set<Variable> Both;
    std::ranges::set_intersection(Sets.Reads, Sets.Writes, std::inserter(Both, Both.end()));
    if (!Both.empty())
      Graph.Edges.push_back({Index, Index, Dependence::RAW, false, namesOf(Both)});
    return;
  }
  for (bool Speculated : {false, true}) {
    Edge Carried{Index, Index, Dependence::RAW, Speculated, {}};
    for (const CarriedValue &Value : Loop.How.Values)
      if ((Value.How == Treatment::Speculated || Value.How == Treatment::Scratch ||
           Value.How == Treatment::Stamped) == Speculated)
        Carried.Variables.push_back(Value.Name);
    if (!Carried.Variables.empty())
      Graph.Edges.push_back(std::move(Carried));
  }
}

} // namespace

const char *nameOf(Dependence Kind) {
  constexpr std::array Names{"control", "RAW", "WAR", "WAW"};
  return Names.at(size_t(Kind));
}

std::vector<std::string> namesOf(const std::set<Variable> &Variables) {
  std::set<std::string> Names;
  for (const Variable &Each : Variables)
    Names.insert(Each.Name);
  return {Names.begin(), Names.end()};
}

std::vector<std::string> writtenHeadings(const Program &Whole) {
  SourceFiles Sources({"."});
  for (const Block &Each : Whole.Blocks)
    Sources.expect({Each.Begin.File, Each.Begin.Line}, Each.Heading);
  std::vector<std::string> Headings;
  Headings.reserve(Whole.Blocks.size());
  for (const Block &Each : Whole.Blocks)
    Headings.push_back(Sources.asWritten({Each.Begin.File, Each.Begin.Line}, Each.Heading));
  return Headings;
}

void keepOnlyFunction(const std::string &Name, Program &Whole, BlockGraph &Graph) {
  std::vector<Block> Kept;
  std::vector<AccessSets> Sets;
  for (size_t Index = 0; Index < Whole.Blocks.size(); ++Index) {
    Block &Subject = Whole.Blocks[Index];
    if (Subject.Function != Name)
      continue;
    // A function's blocks lie together, so each is as far from its parent as before.
    if (Subject.Parent)
      *Subject.Parent -= Index - Kept.size();
    Kept.push_back(std::move(Subject));
    Sets.push_back(Graph.Sets.empty() ? AccessSets() : Graph.Sets[Index]);
  }
  Whole.Blocks = std::move(Kept);
  Graph = connectBlocks(Whole, std::move(Sets));
}

BlockGraph connectBlocks(const Program &Whole, std::vector<AccessSets> Sets) {
  BlockGraph Graph{std::move(Sets), {}};
  std::map<std::tuple<std::string, std::string, std::optional<size_t>>, std::vector<size_t>> Levels;
  for (size_t Index = 0; Index < Whole.Blocks.size(); ++Index) {
    const Block &Subject = Whole.Blocks[Index];
    Levels[{Subject.Begin.File, Subject.Function, Subject.Parent}].push_back(Index);
    if (Subject.Parent)
      Graph.Edges.push_back({*Subject.Parent,
                             Index,
                             Dependence::Control,
                             Whole.Blocks[*Subject.Parent].isParallel(),
                             {}});
    if (Subject.Kind == BlockKind::Loop)
      connectIterations(Subject, Index, Graph);
  }
  for (const auto &[Level, Siblings] : Levels)
    connectSiblings(Siblings, Graph);
  return Graph;
}

} // namespace specc
