#include "inplace/Checkpoint.h"

namespace specc {

bool Checkpoint::save(Extent Range, ReadablePages &Pages) {
  constexpr size_t MostBytes = 32 * MiB;
  if (Range.overlaps(Busy) || Range.overlaps(layout::Reserved))
    return false;
  for (Extent Gap : Covered.gapsIn(Range)) {
    Size += Gap.size();
    for (Address Page = alignDown(Gap.Begin, PageSize); Page < Gap.End; Page += PageSize)
      if (Size > MostBytes || !Pages.holds(Page))
        return false;
    Saved.emplace_back(Gap.Begin, std::vector(pointerTo(Gap.Begin), pointerTo(Gap.End)));
    Covered.add(Gap);
  }
  return true;
}

void Checkpoint::restore() const {
  for (const auto &[First, Bytes] : Saved)
    for (size_t Index = 0; Index < Bytes.size(); ++Index)
      if (volatile char &Now = pointerTo<char>(First)[Index]; Now != Bytes[Index])
        Now = Bytes[Index];
}

} // namespace specc
