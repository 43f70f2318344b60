// Units become one module, which one code generator compiles into objects that stand together on
// the link line. Most flags are recorded in each function and so stay with their unit. This file
// has the exceptions, and a unit for which merging would change the program keeps its plain object.
#ifndef SPECC_DRIVER_MERGING_H
#define SPECC_DRIVER_MERGING_H

#include "Driver/LinkInputs.h"

namespace specc {

/// Takes the unit from each input that must stay as it is. `Rebound` has the names whose
/// definitions the linker bypasses or overrides.
llvm::Error dropUnmergeableUnits(std::vector<LinkInput> &Inputs, const llvm::StringSet<> &Rebound);

/// For the code generator: those of the most optimized unit, but with no liberty in floating point
/// that some unit does not give.
llvm::Expected<Words> sharedFlagsOf(llvm::ArrayRef<Unit> Units);

} // namespace specc

#endif
