// Shows the user what specc did: remarks and the graph.
#ifndef SPECC_DRIVER_REPORTS_H
#define SPECC_DRIVER_REPORTS_H

#include "Driver/Pipeline.h"

namespace specc {

bool asksForReports(const Options &Command);

/// Writes those that the command asks for.
llvm::Error writeReports(Translation &Result, const Options &Command, const ScratchFolder &Scratch);

} // namespace specc

#endif
