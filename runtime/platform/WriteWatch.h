// Finds what untracked code changes, and takes it back. Memory is made read-only, and the first
// fault in a block saves a *twin* of it to compare with.
//
// A store of the value already there goes unseen. So this suits only code whose bytes nobody else
// writes.
#ifndef SPECC_RUNTIME_PLATFORM_WRITEWATCH_H
#define SPECC_RUNTIME_PLATFORM_WRITEWATCH_H

#include "memory/ExtentSet.h"
#include "memory/Patch.h"
#include "support/Message.h"

namespace specc {

class WriteWatch {
public:
  /// These take whole pages that can be read and written. The second leaves them so.
  bool watch(Extent Range);
  void keepTwinOf(Extent Range);
  /// Whether a fault was only for a first write.
  bool resolveFault(Address Where);
  /// Appends the changes, and leaves the memory as it was. `Ignored` bytes keep theirs.
  bool finish(std::vector<Patch> &Changes, const ExtentSet &Ignored);

private:
  ExtentSet Protected;
  std::vector<std::pair<Address, Bytes>> Twins;
};

} // namespace specc

#endif
