#include "slave/Handover.h"

#include <algorithm>

namespace specc {

void Handover::repeat(const TaskRequest &Tail, Tracker &Memory) {
  Repeated = Tail.HeadWrites;
  for (const Patch &Write : Repeated) {
    forEachRun(Write, [&](void *Where, size_t Size) { Memory.write(addressOf(Where), Size, 0); });
    Write.apply();
  }
  for (const Sum &Addition : Tail.HeadSums) {
    Memory.read(Addition.Where, Addition.Size, 0);
    Memory.write(Addition.Where, Addition.Size, 0);
    Addition.apply();
    Repeated.push_back(Patch::of(Addition.Where, pointerTo(Addition.Where), Addition.Size));
  }
  std::ranges::sort(Repeated, {}, &Patch::Line);
}

void Handover::leaveOut(std::vector<Patch> &Writes) const {
  if (Repeated.empty())
    return;
  for (Patch &Write : Writes)
    for (const Patch &Early : std::ranges::equal_range(Repeated, Write.Line, {}, &Patch::Line))
      Write.Mask &= ~Early.Mask | Early.differencesFrom(Write.Bytes.data());
  std::erase_if(Writes, [](const Patch &Each) { return Each.Mask == 0; });
}

} // namespace specc
