#include "slave/Parcels.h"

#include "platform/Clone.h"
#include "platform/Mappings.h"

#include <map>
#include <unistd.h>

namespace specc {
namespace {

std::multimap<TaskId, ScratchPages> &heldPages() {
  static std::multimap<TaskId, ScratchPages> Held;
  return Held;
}

bool isBlank(Address Page) {
  return *pointerTo(Page) == 0 &&
         std::memcmp(pointerTo(Page), pointerTo(Page + 1), PageSize - 1) == 0;
}

/// Blank pages are named apart, so that a sparse block stays sparse.
void listRuns(Extent Range, Address Held, std::vector<Parcel> &Parcels) {
  for (size_t At = 0; At < Range.size(); At += PageSize) {
    bool Blank = isBlank(Held + At);
    if (At == 0 || Blank != (Parcels.back().Held == 0))
      Parcels.push_back({{Range.Begin + At, 0}, Blank ? 0 : Held + At});
    Parcels.back().Range.End = Range.Begin + At + PageSize;
  }
}

} // namespace

bool packParcels(const ExtentSet &Owned, TaskResult &Result) {
  ExtentSet Alive;
  for (Extent Block : Result.Allocations)
    Alive.add({alignDown(Block.Begin, PageSize), alignUp(Block.End, PageSize)});
  for (Extent Pages : Owned)
    for (Extent Live : Alive.within(Pages)) {
      ScratchPages Moved = moveAside(Live);
      if (!Moved)
        return false;
      listRuns(Live, addressOf(Moved.get()), Result.Parcels);
      heldPages().emplace(Result.Id, std::move(Moved));
      Result.Process = getpid();
    }
  return true;
}

void dropParcels(TaskId Id) { heldPages().erase(Id); }

bool unpackParcels(const TaskResult &Result, Extent Arena) {
  return std::ranges::all_of(Result.Parcels, [&](const Parcel &Each) {
    return Arena.contains(Each.Range.Begin, Each.Range.size()) &&
           (Each.Held == 0 ? releasePrivate(Each.Range)
                           : copyFromClone(Result.Process, Each.Held, Each.Range));
  });
}

} // namespace specc
