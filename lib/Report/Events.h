// The timeline, for Perfetto.
#ifndef SPECC_REPORT_EVENTS_H
#define SPECC_REPORT_EVENTS_H

#include "Trace/Trace.h"

namespace specc::trace {

/// In Chrome's trace event format.
std::string renderEvents(const Trace &Run);

} // namespace specc::trace

#endif
