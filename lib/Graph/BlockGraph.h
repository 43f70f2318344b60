// The dependences between a program's blocks.
#ifndef SPECC_GRAPH_BLOCKGRAPH_H
#define SPECC_GRAPH_BLOCKGRAPH_H

#include "Graph/Program.h"

namespace specc {

struct Variable {
  /// Tells apart variables of one name.
  unsigned Object = 0;
  std::string Name;

  auto operator<=>(const Variable &) const = default;
};

/// Leaves out the variables that are declared inside the block.
struct AccessSets {
  std::set<Variable> Reads;
  std::set<Variable> Writes;
};

enum class Dependence : uint8_t { Control, RAW, WAR, WAW };
const char *nameOf(Dependence Kind);

struct Edge {
  /// Indices of blocks. From a loop to itself, it ties iterations together.
  size_t From = 0;
  size_t To = 0;
  Dependence Kind = Dependence::Control;
  /// The runtime goes ahead as if it were not there, and checks afterwards.
  bool Speculated = false;
  std::vector<std::string> Variables;
};

struct BlockGraph {
  /// One for each block.
  std::vector<AccessSets> Sets;
  std::vector<Edge> Edges;
};

BlockGraph connectBlocks(const Program &Whole, std::vector<AccessSets> Sets);

/// The graph may be empty.
void keepOnlyFunction(const std::string &Name, Program &Whole, BlockGraph &Graph);

/// For each block: its heading as the user wrote it, if the file is still to be had.
std::vector<std::string> writtenHeadings(const Program &Whole);

/// Each name once, in order.
std::vector<std::string> namesOf(const std::set<Variable> &Variables);

} // namespace specc

#endif
