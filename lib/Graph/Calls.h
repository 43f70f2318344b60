// Which function each call enters, and the nest that looks hottest from the source alone.
#ifndef SPECC_GRAPH_CALLS_H
#define SPECC_GRAPH_CALLS_H

#include "Graph/Program.h"

namespace specc {

struct CallGraph {
  /// Only functions with blocks are known.
  struct Function {
    std::string Name, File;
    /// Its outermost blocks.
    std::vector<size_t> Blocks;
  };

  std::vector<Function> Functions;
  /// These three have an entry for each block.
  std::vector<size_t> FunctionOf;
  std::vector<std::optional<size_t>> CalleeOf;
  std::vector<std::vector<size_t>> ChildrenOf;
  /// From `main` down, through calls, each time into the block with the deepest loops.
  std::vector<size_t> HotPath;
  /// The block on that path which is likeliest to get the cores.
  std::optional<size_t> Hottest;
};

CallGraph findCalls(const Program &Whole);

} // namespace specc

#endif
