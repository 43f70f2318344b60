// Plans the wavefront of a nest whose iterations share memory (runtime/inplace/Wavefront.h):
//
//   for (i...) {
//     memset(next, 0, size);                               // strand 0
//     for (j...) {                                         // strand 1
//       next[j] = f(next[j - 1], last[j], last[j + 1]);
//       if (next[j] > best) best = next[j], at = j;        // tail
//     }
//     swap(last, next);                                    // inspector
//   }
//
// The plan is made for one iteration. What passes to the next in variables is either computed ahead
// by the inspector, or left to the tail.
#ifndef SPECC_PLAN_WAVEFRONT_H
#define SPECC_PLAN_WAVEFRONT_H

#include "Plan/OrderedPart.h"

namespace specc {

/// False if the nest has no inner loop, or its iterations are likely to be independent.
bool mayNeedWavefront(Region &Subject, FunctionEditor &Tools, bool HasInspector);

/// A new task that runs exactly one iteration, with the loop's exits as requirements.
llvm::Function &makeSingleIteration(Region &Subject, FunctionEditor &Tools, Costs &Prices);

/// Turns each `memset` and `memcpy` of a row into a loop over its elements.
void expandRowCopies(LoopSlice &Iteration);

struct WavefrontTail {
  Slice Ordered;
  Replay Parts;
};

/// The tail leaves the whole frame as the iteration would. Nothing if it would not be cheap.
std::optional<WavefrontTail> planWavefrontTail(LoopSlice &Iteration);

} // namespace specc

#endif
