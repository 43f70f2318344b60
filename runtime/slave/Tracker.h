// Records, byte by byte, what a task reads before writing it and what it writes.
//
// A line is *pinned* at its first touch: its bytes are remembered, and those are what the master
// validates. Later accesses stop at the inline test of the shadow bytes. On the master's host, a
// page that commits have changed is read again before its first line is pinned.
//
// A task that works *in bulk* pins no lines for a long read, of which it keeps digests, nor for the
// pages of a large block that it has allocated, which it *owns*.
//
// Cost: about 30 ns for each line pinned, 5 ns for each first access, and 6 ns a line for a digest.
#ifndef SPECC_RUNTIME_SLAVE_TRACKER_H
#define SPECC_RUNTIME_SLAVE_TRACKER_H

#include "slave/View.h"
#include "specc/abi.h"

namespace specc {

/// Takes the place of the tracker's logs, for a task that is neither validated nor undone.
class Warden {
public:
  /// Before an access. Returns the range around it in which others of its kind need not ask.
  virtual Extent admit(Extent Range, bool Writes, unsigned Site) = 0;

protected:
  ~Warden() = default;
};

class Tracker {
public:
  /// A task that touches more than this ends with Outcome::Overflow.
  static constexpr size_t MostLines = 64 * MiB / LineSize;

  /// Maps the shadow and the logs.
  bool prepare(View &Given);
  /// The view holds the commits up to that one.
  void beginRegion(uint32_t Commits) { CommitsSeen = Commits; }

  /// `Stack`: the part of the task stack that is a sub-master's, and so is tracked.
  void begin(std::span<const Patch> Inputs, Address Suspect, Extent Stack, bool InBulk);
  void read(Address Where, size_t Size, unsigned Site);
  void write(Address Where, size_t Size, unsigned Site);
  void add(Address Where, size_t Size, size_t Width, unsigned Site);

  /// Any of those three, after which the permit covers the range and what it can of its neighbours.
  void range(Address Where, size_t Size, unsigned Site, unsigned Kind, unsigned Number);

  /// Reports no access. If the task has made them all before, it need not ask again for each row.
  void permitRows(const specc_rows &Wanted, unsigned Kind, unsigned Number);

  /// A read that only tests a stamp for equality.
  void compare(Address Where, size_t Size, unsigned Site, unsigned Group, uint64_t Comparand);

  /// The task has just allocated that block from its arena. Returns the pages that are now blank.
  Extent own(Extent Block);
  const ExtentSet &owned() const { return Owned; }

  /// For the rest of the task.
  void entrust(Warden &Given);
  void permitReading(Extent Range);
  /// All accesses must ask the warden again.
  void revoke();

  /// Makes the line safe to look at, without counting as a read.
  void peek(Address Where);

  /// The part of the stack that no other task sees.
  Extent ownStack() const { return {layout::TaskStack.Begin, Inherited.Begin}; }
  bool isInClone() const { return Memory->isLocal(); }
  bool overlaps(Extent Range) const { return Memory->overlaps(Range); }
  bool isInMaster() const { return Memory->isMaster(); }

  std::vector<Patch> reads() const;
  /// The shared lines as the task now sees them.
  std::vector<Patch> view() const;
  size_t pinnedLines() const { return LineCount; }
  void collectWrites(std::vector<Patch> &Writes, std::vector<Sum> &Sums) const;

  /// Restores the memory and clears the shadow.
  void undo();

  /// The pages that tasks have pinned lines of. Each has a page of shadow, and may have been
  /// copied.
  size_t touchedBytes() const { return TouchedPages * PageSize; }
  /// Gives the shadow's memory back, if it is much.
  void shrink();

private:
  struct PinnedLine {
    Address Line;
    uint32_t ReadSite, WriteSite;
    /// The bytes that were compared as stamps before anything else was done to them.
    ByteMask Stamps;
    uint8_t StampSize, StampGroup;
    LineBytes Before;
  };

  bool isShared(Address Where, size_t Size, bool Writing);
  size_t markFreshLines(Address Where, size_t Size, uint8_t Bits, unsigned Site);
  /// Whether any of the range is owned. If so, it has been dealt with, the rest by `Visit`.
  template <typename Visitor> bool splitAtOwned(Address Where, size_t Size, Visitor Visit);
  Extent admitted(Extent Range, bool Writes, unsigned Site);
  /// Whether the warden has dealt with the access.
  bool isEntrusted(Address Where, size_t Size, uint8_t Bits, unsigned Site);
  void permit(Extent Range, uint8_t Bits);
  void readLines(Address Where, size_t Size, unsigned Site);
  /// False if the task has pinned any of its lines, which may then differ from the master's.
  bool digest(Address Block, unsigned Site);
  void touch(Address Page);
  void pin(Address Line);
  void blame(Address Word, uint64_t Bytes, unsigned Site, bool Writing);
  template <typename Visitor>
  void visitWords(Address Where, size_t Size, uint8_t Fresh, unsigned Site, Visitor Visit);

  View *Memory = nullptr;
  /// Of the loader's bytes among the program's variables.
  Address BoundEnd = 0;
  uint32_t CommitsSeen = 0;
  PinnedLine *Lines = nullptr;
  size_t LineCount = 0;
  Address Suspect = 0;
  Extent Inherited;
  uint64_t TaskNumber = 0;
  /// The permits that are set.
  std::vector<specc_permit *> Permits;
  std::vector<specc_rows *> RowPermits;
  /// By kind: the last ranges that were so large that no look around a small one would find them.
  std::array<std::array<Extent, 8>, std::size(specc_permits)> Large{};
  size_t NextLarge = 0;
  std::array<uint8_t, SPECC_PERMITS> ShortMisses{};
  std::array<Address, SPECC_PERMITS> LastMissed{};
  /// One bit for each group of stamps whose comparands are this task's.
  uint32_t ComparedGroups = 0;
  /// What predicted inputs replaced.
  std::vector<Patch> Replaced;
  size_t TouchedPages = 0;
  bool InBulk = false;
  std::vector<Patch> Digests;
  ExtentSet Owned;
  Warden *Keeper = nullptr;
  /// Where the shadow is set on its word.
  std::vector<Extent> Permitted;
};

} // namespace specc

#endif
