// The old contents of all that a run in place may write, for a loop that may be left midway.
#ifndef SPECC_RUNTIME_INPLACE_CHECKPOINT_H
#define SPECC_RUNTIME_INPLACE_CHECKPOINT_H

#include "memory/ExtentSet.h"
#include "platform/Faults.h"

namespace specc {

class Checkpoint {
public:
  /// `Busy`: the part of the stack that the runtime is using.
  explicit Checkpoint(Extent Busy) : Busy(Busy) {}

  /// Keeps the bytes that it does not have yet. False if it has no room for them, or if they are
  /// not all the program's.
  bool save(Extent Range, ReadablePages &Pages);
  /// Writes only the bytes that differ, since a range may be wider than what was written.
  void restore() const;

private:
  Extent Busy;
  ExtentSet Covered;
  std::vector<std::pair<Address, std::vector<char>>> Saved;
  size_t Size = 0;
};

} // namespace specc

#endif
