// What a trace says of a run, in words and figures that any report can show.
#ifndef SPECC_REPORT_FINDINGS_H
#define SPECC_REPORT_FINDINGS_H

#include "Trace/Trace.h"

namespace specc::trace {

/// What keeps the program from running faster, most costly first.
std::vector<std::string> findLimits(const Trace &Run);

/// Where the workers' time went, as shares that add up to 1.
std::vector<std::pair<std::string, double>> splitTime(const Trace &Run);

/// Of the predictors that made a guess.
std::map<std::string, Score> scorePredictors(const Trace &Run);

/// One sentence on the whole run.
std::string headline(const Trace &Run);

/// For a terminal.
std::string summarize(const Trace &Run);

} // namespace specc::trace

#endif
