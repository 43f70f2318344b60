#ifndef SPECC_GRAPH_DOT_H
#define SPECC_GRAPH_DOT_H

#include "Graph/BlockGraph.h"

namespace specc {

/// For Graphviz: a box for each function, with its blocks nested as in the source.
std::string renderDot(const Program &Whole, const BlockGraph &Graph);

/// The same in a column that can be read. Of a large program it shows the hot nest and folds the
/// rest.
std::string renderDotForPicture(const Program &Whole, const BlockGraph &Graph);

} // namespace specc

#endif
