// The account's losses, each with its reason, the source that shows it, and what to do about it.
#ifndef SPECC_REPORT_FINDINGS_H
#define SPECC_REPORT_FINDINGS_H

#include "Explain/SourceFiles.h"
#include "Report/Account.h"

namespace specc::trace {

struct Finding {
  struct Mark {
    std::string Label, Location;
  };

  /// Its name in docs/formats.md.
  std::string Kind;
  const Place *Where = nullptr;
  /// In seconds of one core.
  Seconds Cost = 0;
  std::string Text;
  /// The lines that show it.
  std::vector<Mark> Marks;
  /// Empty if nothing can be gained.
  std::string Change;
  /// How many times as fast as this run the program should be after the change.
  double Gain = 1;
  /// Of all cores' time.
  double Share = 0;
  /// A sentence on each other loop that could have used the cores.
  std::vector<std::string> Nest;
};

/// The most costly first. A sequential run is judged for two cores.
std::vector<Finding> findLimits(const Trace &Run, const Account &Books, SourceFiles &Sources);

/// Such as "the loop at a.c:12".
std::string describe(const Place &Where);

} // namespace specc::trace

#endif
