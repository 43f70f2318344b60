// Runs a program with tracing, in the caller's streams and environment.
#ifndef SPECC_TRACE_RECORDING_H
#define SPECC_TRACE_RECORDING_H

#include "Trace/Trace.h"

namespace specc::trace {

struct Recording {
  /// As a shell would give it.
  int Status = 0;
  /// A temporary file, which is the caller's to remove. Empty if the program wrote none.
  std::string Path;
};

/// `Command` ends with a null.
llvm::Expected<Trace> recordTrace(char **Command, Recording &Made);

} // namespace specc::trace

#endif
