// Gives a sequence a task function and a hook. The original code stays as it is:
//
//   if (SPECC_DUE(7, 1)) {
//     copy the values that the stages use to a frame;
//     switch (specc_enter_v1(7, frame, 0)) { for each exit: copy values back, and go there }
//   }
//   the stages
#ifndef SPECC_OUTLINE_OUTLINER_H
#define SPECC_OUTLINE_OUTLINER_H

#include "Outline/Stages.h"

namespace specc {

/// Fills in the block's frame. Returns the function of each stage, which takes the
/// frame and returns the next number.
std::vector<llvm::Function *> outline(Sequence &Found, Block &Subject);

} // namespace specc

#endif
