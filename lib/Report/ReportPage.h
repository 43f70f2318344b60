// A report as data, and as the page that report.js makes of them.
#ifndef SPECC_REPORT_REPORTPAGE_H
#define SPECC_REPORT_REPORTPAGE_H

#include "Report/Study.h"

namespace specc::trace {

/// docs/formats.md describes it.
std::string renderJson(Study &Results);

llvm::Expected<std::string> renderPage(Study &Results);

} // namespace specc::trace

#endif
