#include "platform/WriteWatch.h"

#include "platform/Mappings.h"

#include <sys/mman.h>
#include <utility>

namespace specc {

bool WriteWatch::watch(Extent Range) {
  Protected.add(Range);
  return mprotect(pointerTo(Range.Begin), Range.size(), PROT_READ) == 0;
}

void WriteWatch::keepTwinOf(Extent Range) {
  Twins.emplace_back(Range.Begin, Bytes(pointerTo(Range.Begin), pointerTo(Range.End)));
}

bool WriteWatch::resolveFault(Address Where) {
  constexpr size_t BlockSize = 64 * KiB;
  Extent Around = Protected.around(Where);
  Extent Block{std::max(Around.Begin, alignDown(Where, BlockSize)),
               std::min(Around.End, alignDown(Where, BlockSize) + BlockSize)};
  if (!Block.contains(Where) || !protect(Block, Access::Private))
    return false;
  Protected.remove(Block);
  keepTwinOf(Block);
  return true;
}

bool WriteWatch::finish(std::vector<Patch> &Changes, const ExtentSet &Ignored) {
  for (const auto &[Begin, Twin] : Twins)
    for (Extent Part : Ignored.gapsIn({Begin, Begin + Twin.size()}))
      forEachLine(Part.Begin, Part.size(), [&](Address Line, ByteMask Mask) {
        Patch Before = Patch::of(Line, &Twin[Line - Begin], LineSize);
        Before.Mask = Mask;
        if (ByteMask Changed = Before.differences(); Changed != 0) {
          Changes.emplace_back(Patch::of(Line, pointerTo(Line), LineSize)).Mask = Changed;
          Before.apply();
        }
      });
  Twins.clear();
  return std::ranges::all_of(std::exchange(Protected, {}),
                             [](Extent Each) { return protect(Each, Access::Private); });
}

} // namespace specc
