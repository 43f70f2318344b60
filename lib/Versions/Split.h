// Makes the head and the tail that Plan/Tail.h has planned, and the log between them.
#ifndef SPECC_VERSIONS_SPLIT_H
#define SPECC_VERSIONS_SPLIT_H

#include "Plan/Tail.h"

namespace specc {

/// Cuts the plan's loop down to the head, and returns the tail.
llvm::Function &splitOffTail(const TailPlan &Planned);

} // namespace specc

#endif
