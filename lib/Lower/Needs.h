// What each stage of a sequence needs from those before it. This only guides the
// scheduler: the gate catches whatever it misses.
#ifndef SPECC_LOWER_NEEDS_H
#define SPECC_LOWER_NEEDS_H

#include "Effects/Footprint.h"
#include "Lower/Stages.h"

namespace specc {

/// Nothing if no long stage could ever start before the long ones ahead of it are done.
std::optional<std::vector<specc_stage>> relateStages(const Sequence &Found, Footprints &Effects);

} // namespace specc

#endif
