// A report in a few lines, for a terminal.
#ifndef SPECC_REPORT_SUMMARY_H
#define SPECC_REPORT_SUMMARY_H

#include "Report/Study.h"

namespace specc::trace {

std::string summarize(Study &Results);

} // namespace specc::trace

#endif
