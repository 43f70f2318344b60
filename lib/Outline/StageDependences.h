// What each stage of a sequence needs from those before it. This only guides the
// scheduler: the gate catches whatever it misses.
#ifndef SPECC_OUTLINE_STAGEDEPENDENCES_H
#define SPECC_OUTLINE_STAGEDEPENDENCES_H

#include "Analysis/Footprint.h"
#include "Outline/Stages.h"

namespace specc {

/// Nothing if no long stage could ever start before the long ones ahead of it are done.
std::optional<std::vector<specc_stage>> relateStages(const Sequence &Found, Footprints &Effects);

} // namespace specc

#endif
