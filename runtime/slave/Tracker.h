// Records, byte by byte, what a task reads before writing it and what it writes.
//
// The master's memory changes under a running task, so a line is *pinned* at its
// first touch: copied from the live view and remembered. The task then sees one
// stable value, which is the one that the master validates. Later accesses stop
// at the inline test of the shadow bytes.
//
// Cost: about 30 ns for each line touched, and 5 ns for each first access.
#ifndef SPECC_RUNTIME_SLAVE_TRACKER_H
#define SPECC_RUNTIME_SLAVE_TRACKER_H

#include "transport/Protocol.h"

#include <unordered_set>

namespace specc {

class Tracker {
public:
  /// A task that touches more than this ends with Outcome::Overflow.
  static constexpr size_t MostLines = 64 * MiB / LineSize;

  /// Maps the shadow and the logs.
  bool prepare(bool LiveView);

  /// `Stack`: the part of the task stack that is a sub-master's, and so is tracked.
  void begin(std::span<const Patch> Inputs, Address Suspect, Extent Stack);
  void read(Address Where, size_t Size, unsigned Site);
  void write(Address Where, size_t Size, unsigned Site);
  void add(Address Where, size_t Size, size_t Width, unsigned Site);

  /// Makes the line safe to look at, without counting as a read.
  void peek(Address Where);

  std::vector<Patch> reads() const;
  /// The shared lines as the task now sees them.
  std::vector<Patch> view() const;
  size_t pinnedLines() const { return LineCount; }
  void collectWrites(std::vector<Patch> &Writes, std::vector<Sum> &Sums) const;

  /// Restores the memory and clears the shadow.
  void undo();

  size_t copiedBytes() const { return CopiedPages.size() * PageSize; }
  /// The pages pinned since the last call. Releases their shadow.
  std::vector<Extent> takeCopiedPages();

private:
  struct PinnedLine {
    Address Line;
    uint32_t ReadSite, WriteSite;
    LineBytes Before;
  };

  /// A large range that needs no second walk through the shadow.
  struct KnownRange {
    Address Where;
    size_t Size;
    uint64_t Task;
    uint8_t Permission;
  };

  bool isShared(Address Where, size_t Size, bool Writing);
  bool isKnown(Address Where, size_t Size, uint8_t Permission);
  void pin(Address Line);
  void blame(Address Word, uint64_t Bytes, unsigned Site, bool Writing);
  template <typename Visitor> void visitWords(Address Where, size_t Size, Visitor Visit);

  bool Live = false;
  PinnedLine *Lines = nullptr;
  size_t LineCount = 0;
  Address Suspect = 0;
  Extent Inherited;
  uint64_t TaskNumber = 0;
  std::array<KnownRange, 256> Known{};
  /// What predicted inputs replaced.
  std::vector<Patch> Replaced;
  std::unordered_set<Address> CopiedPages;
};

} // namespace specc

#endif
