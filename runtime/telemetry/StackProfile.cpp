#include "telemetry/StackProfile.h"

#include "telemetry/Json.h"

namespace specc {

void StackProfile::tick(bool Alone) {
  if (Ticks++ % TicksPerSample != 0)
    return;
  if (Size == Samples.size()) {
    Size /= 2;
    TicksPerSample *= 2;
    for (size_t Kept = 0; Kept < Size; ++Kept)
      Samples[Kept] = Samples[2 * Kept];
  }
  Samples[Size++] = {now(), Alone, takeBacktrace()};
}

std::string StackProfile::asJson(Seconds Origin) const {
  JsonList All;
  for (const Sample &Each : std::span(Samples).first(Size)) {
    JsonList Frames;
    for (Address Where : std::span(Each.Stack.Frames).first(Each.Stack.Size))
      Frames.add(Where);
    All.add("\n" + JsonList().add(Each.At - Origin, Each.Alone, Frames.array()).array());
  }
  return All.array();
}

} // namespace specc
