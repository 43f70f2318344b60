// What the commands that read a trace have in common.
#ifndef SPECC_TRACE_TOOL_H
#define SPECC_TRACE_TOOL_H

#include "Trace/Trace.h"

#include <llvm/Support/CommandLine.h>

namespace specc::trace {

/// Gets the path on the command line, which may be empty.
using TraceSource = std::function<llvm::Expected<Trace>(llvm::StringRef Path)>;
llvm::Expected<Trace> readNamedTrace(llvm::StringRef Path);

/// Parses the options of the category, gets the trace, and reports any error. Returns the exit
/// status.
int runTool(int Count, char **Arguments, const char *Purpose, llvm::cl::OptionCategory &Options,
            llvm::function_ref<llvm::Error(const Trace &)> Body,
            const TraceSource &Source = readNamedTrace);

/// The file appears whole or not at all, and is never the trace. "-" is stdout.
llvm::Error save(llvm::StringRef Path, llvm::StringRef Text);

} // namespace specc::trace

#endif
