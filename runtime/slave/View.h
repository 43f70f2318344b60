// A slave's view of the master's memory, at the master's addresses. Tasks write to it freely, since
// the tracker puts everything back.
//
// A clone starts with all of it, as its snapshot. Once it has let that go, it is like a remote
// slave: every page is inaccessible until a fault fetches it. So a short loop over a large heap
// costs only what it touches.
#ifndef SPECC_RUNTIME_SLAVE_VIEW_H
#define SPECC_RUNTIME_SLAVE_VIEW_H

#include "engine/Protocol.h"
#include "memory/ExtentSet.h"
#include "memory/Patch.h"
#include "platform/WriteWatch.h"

#include <functional>

namespace specc {

struct Snapshot {
  /// What tasks may touch, and all of the program's that the clone holds.
  ExtentSet Areas;
  ExtentSet Held;
};

class View {
public:
  /// Brings a range up to date. It must leave `Image::Bound` as it is.
  using Fetcher = std::function<void(Extent)>;

  static View ofClone(const Snapshot &Taken);
  /// `Spare`: what this process has mapped and does not need.
  static View ofRemoteSlave(const ExtentSet &Spare, Fetcher Fetch);

  /// Drops all that may be stale.
  void forget();
  /// False if this process needs some of those addresses for itself.
  bool cover(const ExtentSet &Areas);
  bool contains(Address Where, size_t Size) {
    return Recent.contains(Where, Size) || (Recent = Areas.around(Where)).contains(Where, Size);
  }

  bool overlaps(Extent Range) const { return Areas.overlaps(Range); }

  /// Whether it can be read without a fault.
  bool holds(Extent Range) const { return Present.contains(Range.Begin, Range.size()); }

  Extent heldAround(Address Where) const {
    return Present.around(Where).within(Areas.around(Where));
  }
  /// Fetches what it lacks of a range of the master's memory, and reads no further ahead.
  void bring(Extent Range);

  /// For a remote slave: learns of committed writes.
  void update(const Changes &Committed);
  /// For a local one: reads a page again.
  void refresh(Address Page);
  /// For a local one: puts blank pages in the place of the master's, until it gives them up.
  void own(Extent Pages);
  void disown(Extent Pages);
  /// In the master, which has it all.
  void standFor(const ExtentSet &Given) {
    IsMaster = true;
    Areas = Given;
    Recent = {};
  }

  /// Around an untracked task. The second takes back what that has changed.
  void watchWrites();
  void collectChanges(std::vector<Patch> &Changes);

  bool isMaster() const { return IsMaster; }
  bool isLocal() const { return Local; }
  /// Whether a fault was only for memory that had not been fetched yet, or is being watched.
  bool resolveFault(Address Where);
  size_t fetchedBytes() const { return Fetched; }

private:
  void drop(Extent Range);
  void watch(Extent Range);
  bool fetch(Extent Missing);

  bool IsMaster = false;
  bool Local = false;
  bool HoldsSnapshot = false;
  Fetcher Fetch;
  ExtentSet Areas;
  Extent Recent;
  /// Addresses that stand for the master's, and those of them that are accessible.
  ExtentSet Reserved;
  ExtentSet Present;
  /// What the last region used.
  ExtentSet Stale;
  size_t Fetched = 0;
  std::optional<WriteWatch> Watch;
};

/// Copies the master's bytes into this process's view, but for those that each has of its own.
void storeInView(Extent Range, const char *Bytes);
void storeInView(const Patch &Write);

} // namespace specc

#endif
