// Adds the program's sequences to it, with their hooks and task functions, and
// removes the markers that guided them. Later passes treat them much as they do loops.
#ifndef SPECC_LOWER_SEQUENCES_H
#define SPECC_LOWER_SEQUENCES_H

#include "Graph/Program.h"
#include "Hooks/Rehearsal.h"
#include "IR/FunctionEditor.h"

namespace specc {

void addSequences(llvm::Module &Code, Program &Whole, FunctionEditor &Tools,
                  const Rehearsal &Unhooked, bool OpenWorld);

/// Tells the blocks of the source that are stages of a sequence that was kept.
void markStagedBlocks(Program &Whole);

} // namespace specc

#endif
