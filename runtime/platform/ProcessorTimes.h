// Who has had the processors, as far as the kernel says.
#ifndef SPECC_RUNTIME_PLATFORM_PROCESSORTIMES_H
#define SPECC_RUNTIME_PLATFORM_PROCESSORTIMES_H

#include "platform/System.h"

#include <optional>

namespace specc {

/// Only differences between two readings mean anything.
struct ProcessorTimes {
  /// This process's first thread: on a core, and ready for one.
  Seconds Running = 0;
  Seconds Queued = 0;
  /// Of all the machine's cores: the time that went to this process, its children, or nobody.
  Seconds Available = 0;
};

std::optional<ProcessorTimes> processorTimes();

} // namespace specc

#endif
