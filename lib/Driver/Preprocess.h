// From a C file to its unit, with the very options that Clang compiled the file with.
#ifndef SPECC_DRIVER_PREPROCESS_H
#define SPECC_DRIVER_PREPROCESS_H

#include "Driver/Jobs.h"
#include "Driver/Unit.h"

namespace specc {

/// Prints nothing, and writes none of the job's outputs.
llvm::Expected<Unit> preprocess(const SourceJob &Source, const Jobs &All,
                                const ScratchFolder &Scratch);

} // namespace specc

#endif
