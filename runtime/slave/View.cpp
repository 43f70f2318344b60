#include "slave/View.h"

#include "cluster/Pages.h"
#include "platform/Clone.h"
#include "platform/Image.h"
#include "platform/Mappings.h"

#include <utility>

namespace specc {
namespace {

constexpr size_t LongestFetch = 16 * MiB;
constexpr size_t FarthestAhead = 2 * MiB;

/// The C library uses them at any time, so they are never made inaccessible.
const ExtentSet &boundPages() {
  static const ExtentSet Pages = [] {
    ExtentSet Made;
    for (Extent Each : image().Bound)
      Made.add({alignDown(Each.Begin, PageSize), alignUp(Each.End, PageSize)});
    return Made;
  }();
  return Pages;
}

/// A clone's bound bytes are the master's too.
void fetchLocally(Extent Range) {
  if (!readMemory(InheritedMemory, Range, pointerTo(Range.Begin)))
    std::_Exit(1);
}

} // namespace

void storeInView(Extent Range, const char *Bytes) {
  for (Extent Part : image().Bound.gapsIn(Range))
    std::memcpy(pointerTo(Part.Begin), Bytes + (Part.Begin - Range.Begin), Part.size());
}

void storeInView(const Patch &Write) {
  // A page that is only read must not be copied, and may not be writable.
  Patch Changed = Write;
  Changed.Mask = Write.differences();
  if (Extent Line{Write.Line, Write.Line + LineSize}; image().Bound.overlaps(Line)) {
    ByteMask Free = 0;
    for (Extent Part : image().Bound.gapsIn(Line))
      Free |= maskOf(Part.Begin - Line.Begin, Part.size());
    Changed.Mask &= Free;
  }
  Changed.apply();
}

View View::ofClone(const Snapshot &Taken) {
  View Made;
  Made.Local = Made.HoldsSnapshot = true;
  Made.Fetch = fetchLocally;
  Made.Areas = Taken.Areas;
  Made.Reserved = Made.Present = Taken.Held;
  return Made;
}

View View::ofRemoteSlave(const ExtentSet &Spare, Fetcher Fetch) {
  View Made;
  Made.Fetch = std::move(Fetch);
  Made.Reserved = Spare;
  for (Extent Each : image().Variables)
    Made.Reserved.add(Each);
  Made.Present = Made.Reserved;
  Made.HoldsSnapshot = true;
  return Made;
}

/// Fetched pages keep their contents, which a remote slave then need not receive again.
void View::drop(Extent Range) {
  for (Extent Part : boundPages().gapsIn(Range))
    if (HoldsSnapshot ? !mapMemory(Part, Access::None) : !protect(Part, Access::None))
      std::_Exit(1);
}

void View::forget() {
  for (Extent Each : Present)
    drop(Each);
  if (!Present.empty())
    Stale = std::exchange(HoldsSnapshot, false) ? ExtentSet() : Present;
  Present = {};
  Fetched = 0;
}

bool View::cover(const ExtentSet &Given) {
  Areas = Given;
  Recent = {};
  for (Extent Area : Areas)
    for (Extent New : Reserved.gapsIn(Area)) {
      // All that a clone maps for itself lies in the runtime's own addresses.
      if (!mapMemory(New, Access::None, /*Replaces=*/Local))
        return false;
      Reserved.add(New);
    }
  for (Extent Pages : boundPages())
    for (Extent Missing : Present.gapsIn(Pages)) {
      Fetch(Missing);
      Present.add(Missing);
    }
  return true;
}

void View::update(const Changes &Committed) {
  for (Address Block : Committed.Blocks) {
    Extent Changed{Block, Block + FetchBlock};
    for (Extent Held : Present.within(Changed))
      drop(Held);
    Present.remove(Changed);
  }
  if (!Committed.Blocks.empty())
    cover(ExtentSet(Areas));
  for (const Patch &Write : Committed.Lines)
    if (Present.contains(Write.Line))
      storeInView(Write);
}

void View::refresh(Address Page) {
  if (Present.contains(Page))
    Fetch({Page, Page + PageSize});
}

void View::own(Extent Pages) {
  if (!mapMemory(Pages, Access::Private))
    std::_Exit(1);
  preferHugePages(Pages);
  Present.add(Pages);
}

void View::disown(Extent Pages) {
  if (!mapMemory(Pages, Access::None))
    std::_Exit(1);
  Present.remove(Pages);
}

void View::watch(Extent Range) {
  for (Extent Part : boundPages().gapsIn(Range))
    if (!Watch->watch(Part))
      std::_Exit(1);
}

void View::watchWrites() {
  Watch.emplace();
  for (Extent Each : Present)
    watch(Each);
  for (Extent Each : boundPages())
    Watch->keepTwinOf(Each);
}

void View::collectChanges(std::vector<Patch> &Changes) {
  if (!Watch->finish(Changes, image().Bound))
    std::_Exit(1);
  Watch.reset();
}

bool View::fetch(Extent Missing) {
  if (!protect(Missing, Access::Private))
    return false;
  Fetch(Missing);
  Present.add(Missing);
  if (Watch)
    watch(Missing);
  Stale.remove(Missing);
  Fetched += Missing.size();
  return true;
}

void View::bring(Extent Range) {
  if (holds(Range))
    return;
  Extent Blocks{alignDown(Range.Begin, FetchBlock), alignUp(Range.End, FetchBlock)};
  for (Extent Area : Areas.within(Blocks))
    for (Extent Part : Present.gapsIn(Area))
      for (Address Next = Part.Begin; Next < Part.End;
           Next = alignDown(Next, LongestFetch) + LongestFetch)
        if (!fetch({Next, std::min(Part.End, alignDown(Next, LongestFetch) + LongestFetch)}))
          std::_Exit(1);
}

bool View::resolveFault(Address Where) {
  if (Watch && Watch->resolveFault(Where))
    return true;
  if (!Areas.contains(Where) || Present.contains(Where))
    return false;
  // Read further ahead the more of the neighbourhood is already in use.
  Address First = alignDown(Where, FetchBlock);
  size_t Ahead = std::clamp(Present.around(First - 1).size(), FetchBlock, FarthestAhead);
  Extent Wanted{First, First + alignDown(Ahead, FetchBlock)};
  // To a remote slave, what the last region used costs only a digest.
  if (Extent Used = Stale.around(Where); !Local && Used.size() != 0)
    Wanted = {std::max(Used.Begin, First - std::min(First, LongestFetch / 2)),
              std::min(Used.End, First + LongestFetch / 2)};
  Extent Area = Areas.around(Where);
  for (Extent Part :
       Present.gapsIn({std::max(Wanted.Begin, Area.Begin), std::min(Wanted.End, Area.End)}))
    if (Part.contains(Where))
      return fetch(Part);
  return false;
}

} // namespace specc
