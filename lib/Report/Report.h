// A trace as a page, and as events for Perfetto.
#ifndef SPECC_REPORT_REPORT_H
#define SPECC_REPORT_REPORT_H

#include "Trace/Trace.h"

namespace specc::trace {

/// Needs no other file and runs no script.
std::string renderHtml(const Trace &Run);

/// Chrome's trace event format.
std::string renderEvents(const Trace &Run);

} // namespace specc::trace

#endif
