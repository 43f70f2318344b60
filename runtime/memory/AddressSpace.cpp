#include "memory/AddressSpace.h"

#include "platform/Image.h"
#include "platform/Mappings.h"

#include <utility>

namespace specc {

bool AddressSpace::prepare(unsigned Slaves) {
  LogSize = Slaves * layout::LogSlotsPerSlave * layout::LogSlotSize;
  Prepared =
      Prepared || (mapMemory(layout::Hidden, Access::Private) &&
                   mapMemory({layout::Commits.Begin, layout::Mailboxes.End}, Access::Shared) &&
                   mapMemory({layout::Logs, layout::Logs + LogSize}, Access::Shared));
  return Prepared;
}

void AddressSpace::releaseLogs() const { releaseShared({layout::Logs, layout::Logs + LogSize}); }

void AddressSpace::read() {
  ExtentSet Before = std::exchange(Areas, {});
  Writable = Shared = Inherited = {};
  for (const Mapping &Each : readMappings()) {
    if (Each.Range.overlaps(layout::Reserved))
      continue;
    for (Extent Part : image().Foreign.gapsIn(Each.Range)) {
      if (!Each.Shared && Each.Readable)
        Areas.add(Part);
      if (Each.Readable && !(Each.Shared && Each.Writable))
        Inherited.add(Part);
      if (Each.Writable)
        (Each.Shared ? Shared : Writable).add(Part);
    }
  }
  Areas.add(layout::Hidden);
  Inherited.add(layout::Hidden);
  Writable.add(layout::Hidden);
  Version += Areas != Before ? 1 : 0;
  Current = true;
}

bool AddressSpace::fitsShadow() {
  ExtentSet Taken;
  auto Take = [&](Extent Range) {
    Extent Folded{layout::fold(Range.Begin), layout::fold(Range.Begin) + Range.size()};
    bool Free = Folded.End <= layout::ShadowSize && !Taken.overlaps(Folded);
    Taken.add(Folded);
    return Free;
  };
  return areas().contains(addressOf(&Taken)) && Take(layout::TaskMemory) &&
         std::ranges::all_of(image().Constants, Take) &&
         std::ranges::all_of(image().LibraryConstants, Take) && std::ranges::all_of(areas(), Take);
}

} // namespace specc
