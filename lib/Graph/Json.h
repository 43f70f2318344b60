#ifndef SPECC_GRAPH_JSON_H
#define SPECC_GRAPH_JSON_H

#include "Graph/BlockGraph.h"

#include <llvm/Support/JSON.h>

namespace specc {

/// Source text may be in any encoding, and JSON may not.
llvm::json::Value jsonText(llvm::StringRef Text);

/// The loops, and the other blocks that can run in parallel.
std::string renderOutline(const Program &Whole);

std::string renderJson(const Program &Whole, const BlockGraph &Graph);

/// The same data, with graph.js to explore them.
llvm::Expected<std::string> renderPage(const Program &Whole, const BlockGraph &Graph);

} // namespace specc

#endif
