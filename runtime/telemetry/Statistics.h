// What SPECC_STATS reports.
#ifndef SPECC_RUNTIME_TELEMETRY_STATISTICS_H
#define SPECC_RUNTIME_TELEMETRY_STATISTICS_H

#include "telemetry/Counts.h"

#include <cstdio>

namespace specc {

constexpr std::array KindNames{"loop", "branch", "function"};

/// A JSON string: what the site accesses or, if the address is the library's, what lies there.
const char *variableAt(uint64_t Site, Address Where);

/// One for each of the program's blocks.
std::vector<BlockStatistics> emptyStatistics();

struct SlaveStatistics {
  unsigned Answered = 0;
  /// Why there were none.
  std::string Failure;
  uint64_t BytesThroughMaster = 0;
  uint64_t BytesBetweenSlaves = 0;
  uint64_t BytesSharedOnHosts = 0;
};

/// `Blocks` is indexed as the program's table is.
void writeStatistics(FILE *File, const SlaveStatistics &Slaves,
                     std::span<const BlockStatistics> Blocks);

} // namespace specc

#endif
