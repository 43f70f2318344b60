// Has Polly tile and interchange a nest, in an order that keeps every dependence, and so every
// sum's order. Its parallel loops run on the runtime's workers.
#ifndef SPECC_VERSIONS_TILED_H
#define SPECC_VERSIONS_TILED_H

#include "IR/Cost.h"
#include "Plan/Region.h"

namespace specc {

/// Polly takes long, so it gets only the small nests that come back to memory that they have
/// left, or stride through it.
bool mayGainFromTiles(Region &Subject, FunctionEditor &Tools);

/// Null if Polly changed nothing.
llvm::Function *makeTiled(Region &Subject, FunctionEditor &Tools, Costs &Prices);

} // namespace specc

#endif
