#include "verify/Ticks.h"

#include "verify/Report.h"

#include <bit>

namespace specc {

void TickChecker::note(Address First, size_t Size, bool Writes, unsigned Site) {
  // Contexts and logs are the runtime's.
  if (Extent{addressOf(__builtin_frame_address(0)), Stack}.contains(First) ||
      layout::Reserved.contains(First))
    return;
  forEachLine(First, Size, [&](Address Line, ByteMask Mask) {
    std::vector<Use> &Known = Lines[Line];
    Use New{Mask, Present.Iteration, Present.Tick, Site, Writes};
    for (Use &Earlier : Known) {
      ByteMask Both = Earlier.Iteration < Ended ? 0 : Earlier.Mask & Mask;
      if (Both != 0 && (Writes || Earlier.Writes) && Earlier.Tick > New.Tick)
        reportFalseProof(Block, Line + std::countr_zero(Both),
                         "a wavefront would run an access before one that it depends on",
                         describeAccess(Earlier.Writes, Earlier.Site),
                         describeAccess(Writes, Site));
      // Whatever must follow the earlier access must follow this one.
      if (Earlier.Tick <= New.Tick && (Writes || !Earlier.Writes))
        Earlier.Mask &= ~Both;
    }
    std::erase_if(Known, [&](const Use &Each) { return Each.Mask == 0 || Each.Iteration < Ended; });
    Known.push_back(New);
  });
}

} // namespace specc
