// Makes the functions of a loop's wavefront, as Plan/Wavefront.h describes them.
#ifndef SPECC_VERSIONS_WAVEFRONT_H
#define SPECC_VERSIONS_WAVEFRONT_H

#include "IR/Cost.h"
#include "Plan/Region.h"

namespace specc {

struct WavefrontCode {
  WavefrontSummary Shape;
  llvm::Function *Inspector = nullptr;
  llvm::Function *Tail = nullptr;
  std::vector<llvm::Function *> Strands;
};

/// The region's task is a single iteration.
std::optional<WavefrontCode> makeWavefront(Region &Single, FunctionEditor &Tools, Costs &Prices);

} // namespace specc

#endif
