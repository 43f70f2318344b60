#include "engine/IterationRange.h"

#include <map>

namespace specc {

void noteForecast(std::deque<IterationRange> &Ranges, size_t Index,
                  std::span<const Patch> Written) {
  // An input has no site, so that field tells which range wrote the line last.
  std::map<Address, Patch> Lines;
  if (Index != 0 && Ranges[Index - 1].Forecast)
    for (const Patch &Earlier : *Ranges[Index - 1].Forecast)
      if (Earlier.Site >= Ranges.front().First)
        Lines.emplace_hint(Lines.end(), Earlier.Line, Earlier);
  for (const Patch &Write : Written) {
    Patch &Line = Lines.try_emplace(Write.Line, Write).first->second;
    Write.applyTo(Line.Bytes.data());
    Line.Mask |= Write.Mask;
    Line.Site = Ranges[Index].First;
  }
  std::vector<Patch> &Merged = Ranges[Index].Forecast.emplace();
  for (const auto &[Where, Line] : Lines)
    Merged.push_back(Line);
}

} // namespace specc
