// All that a report says of a run, for the terminal and the page alike.
#ifndef SPECC_REPORT_STUDY_H
#define SPECC_REPORT_STUDY_H

#include "Report/Findings.h"

namespace specc::trace {

struct Study {
  /// Sources are looked for in `Folders`, then where the executable suggests.
  Study(const Trace &Run, std::vector<std::string> Folders);

  /// The program's name.
  std::string name() const;
  /// One sentence on the whole run.
  std::string headline() const;
  /// What a change is expected to bring, or that there is none to make.
  static std::string outlook(const Finding &Subject);

  const Trace &Run;
  SourceStacks Stacks;
  SourceFiles Sources;
  Account Books;
  std::vector<Finding> Findings;
  /// What makes this report less than it could be.
  std::vector<std::string> Caveats;
};

} // namespace specc::trace

#endif
