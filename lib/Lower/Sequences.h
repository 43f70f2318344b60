// Adds the program's sequences to it, with their hooks and task functions, and
// removes the markers that guided them. Later passes treat them much as they do loops.
#ifndef SPECC_LOWER_SEQUENCES_H
#define SPECC_LOWER_SEQUENCES_H

#include "Graph/Program.h"
#include "Lower/Rehearsal.h"
#include "Lower/Workshop.h"

namespace specc {

void addSequences(llvm::Module &Code, Program &Whole, Workshop &Tools, const Rehearsal &Unhooked,
                  bool OpenWorld);

/// The marker of `sequential` must stay until the tasks have been made.
void removeMarker(llvm::Module &Code, llvm::StringRef Name);

/// Tells the blocks of the source that are stages of a sequence that was kept.
void markStagedBlocks(Program &Whole);

} // namespace specc

#endif
