#include "telemetry/Counts.h"

namespace specc {

void BlockStatistics::noteWrites(std::span<const Patch> Writes) {
  constexpr size_t MostLines = 1 << 16;
  constexpr size_t FewLines = 256;
  if (Writes.size() > FewLines && TasksToWatch == 0)
    return;
  TasksToWatch -= TasksToWatch != 0 ? 1 : 0;
  if (Writers.size() > MostLines)
    Writers.clear();
  for (const Patch &Write : Writes.first(std::min(Writes.size(), MostLines)))
    Writers[Write.Line] = Write.Site;
}

void BlockStatistics::noteConflict(const Patch &Stale) {
  TasksToWatch = 8;
  auto Writer = Writers.find(Stale.Line);
  ++Conflicts[{Stale.Site, Writer == Writers.end() ? 0 : Writer->second,
               layout::Hidden.contains(Stale.Line) ? Stale.Line : 0}];
}

} // namespace specc
