#ifndef SPECC_GRAPH_JSON_H
#define SPECC_GRAPH_JSON_H

#include "Graph/BlockGraph.h"

#include <llvm/Support/JSON.h>

namespace specc {

/// Source text may be in any encoding, and JSON may not.
llvm::json::Value jsonText(llvm::StringRef Text);

std::string renderJson(const Program &Whole, const BlockGraph &Graph);

} // namespace specc

#endif
