// Makes the head and the tail that Plan/Tail.h has planned, and the log between them.
#ifndef SPECC_VERSIONS_SPLIT_H
#define SPECC_VERSIONS_SPLIT_H

#include "Plan/OrderedPart.h"
#include "Plan/Tail.h"

namespace specc {

/// Cuts the plan's loop down to the head, and returns the tail.
llvm::Function &splitOffTail(const TailPlan &Planned);

struct Halves {
  llvm::Function *Tail = nullptr;
  /// The head's stores to the log.
  Slice Logs;
};

/// The same for a task whose log starts at the pointer that lies `CursorOffset` into its frame.
Halves splitIteration(LoopSlice &Head, const Slice &Ordered, const Replay &Parts,
                      unsigned CursorOffset);

} // namespace specc

#endif
