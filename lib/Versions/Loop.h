// Makes the versions of a loop that its plan calls for.
#ifndef SPECC_VERSIONS_LOOP_H
#define SPECC_VERSIONS_LOOP_H

#include "Plan/LoopPlan.h"

namespace specc {

using VersionSet = std::map<Version, llvm::Function *>;

/// Uses up the plan's slices. The versions for slaves are marked, and not yet instrumented.
VersionSet deriveVersions(Region &Subject, LoopPlan Planned, FunctionEditor &Tools, Costs &Prices);

bool runsOnSlaves(Version Kind);

} // namespace specc

#endif
