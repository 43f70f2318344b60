// The read and write sets of source blocks, by variable, for people to read.
#ifndef SPECC_ANALYSIS_BLOCKSETS_H
#define SPECC_ANALYSIS_BLOCKSETS_H

#include "Graph/BlockGraph.h"

namespace llvm {
class Module;
} // namespace llvm

namespace specc {

/// `Original` is the program without hooks, unoptimized, with debug information.
std::vector<AccessSets> findAccessSets(const llvm::Module &Original, const Program &Whole,
                                       bool OpenWorld);

} // namespace specc

#endif
