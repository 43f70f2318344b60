// A hook gives away the addresses of locals, and a task reaches them through its frame. The
// optimizer then no longer knows that they lie apart from all else, or that some hold constants.
// The points-to analysis still does. Its facts are attached to instructions, so they survive
// copying and inlining.
#ifndef SPECC_ANALYSIS_FACTS_H
#define SPECC_ANALYSIS_FACTS_H

#include "Analysis/Footprint.h"

namespace specc {

void noteFacts(llvm::Module &Code, const PointsTo &Pointers);

/// Replaces each load that is noted to give one constant. False if there was none.
bool useConstants(llvm::Function &Code);

/// Tells the optimizer which accesses lie apart, by what is noted or by another analysis.
void separateObjects(llvm::Function &Code);
void separateObjects(llvm::Function &Code, const Footprints &Effects);

/// Lets the optimizer read a variable's fields early, through a pointer that the code loads.
void markDereferenceable(llvm::Function &Code, const PointsTo &Pointers);

} // namespace specc

#endif
