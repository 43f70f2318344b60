#ifndef SPECC_GRAPH_DOT_H
#define SPECC_GRAPH_DOT_H

#include "Graph/BlockGraph.h"

namespace specc {

/// For Graphviz: a box for each function, with its blocks nested as in the source.
std::string renderDot(const Program &Whole, const BlockGraph &Graph);

} // namespace specc

#endif
