// The master's stack samples in terms of the source, from the executable's line tables.
#ifndef SPECC_REPORT_STACKS_H
#define SPECC_REPORT_STACKS_H

#include "Trace/Trace.h"

namespace specc::trace {

struct SourceStack {
  Seconds At = 0;
  bool Alone = false;
  /// The blocks that the master was in, through calls. Outermost first, each once.
  std::vector<const SourceBlock *> Blocks;
  /// The innermost of the program's own.
  std::string Function, Location;
};

struct SourceStacks {
  std::vector<SourceStack> Samples;
  /// Where the sources were compiled, if the executable says.
  std::vector<std::string> Folders;
  /// Why there are no samples.
  std::string Lack;
};

SourceStacks resolveStacks(const Trace &Run);

} // namespace specc::trace

#endif
