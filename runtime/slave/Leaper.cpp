#include "slave/Leaper.h"

namespace specc {

Leaper::Words Leaper::wordsOf(const TaskResult &Forecast, std::span<const Patch> Counters) {
  Words Found;
  for (Patch Write : Forecast.Writes) {
    for (const Patch &Counter : Counters)
      Write.Mask &= Counter.Line == Write.Line ? ~Counter.Mask : ~ByteMask(0);
    for (; Write.Mask != 0 && Found.size() <= Recurrence::MostWords; Write.Mask &= Write.Mask - 1) {
      Address Byte = Write.Line + std::countr_zero(Write.Mask);
      Found[alignDown(Byte, sizeof(uint32_t))] |= 0xffU << Byte % sizeof(uint32_t) * 8;
    }
  }
  return Found;
}

std::vector<Address> Leaper::addresses() const {
  std::vector<Address> All;
  for (auto [Where, Written] : Carried)
    All.push_back(Where);
  return All;
}

std::vector<Recurrence::State> Leaper::statesOf(const TaskResult &Forecast) const {
  std::vector<Recurrence::State> States(Forecast.Begun + 1);
  auto Value = Forecast.History.begin();
  for (Recurrence::State &Each : States)
    for (auto [Where, Written] : Carried)
      Each.push_back(*Value++ & Written);
  return States;
}

std::vector<Patch> Leaper::patchesOf(const Recurrence::State &Values) const {
  std::vector<Patch> Lines;
  auto Value = Values.begin();
  for (auto [Where, Written] : Carried) {
    if (Lines.empty() || Lines.back().Line != alignDown(Where, LineSize))
      Lines.push_back({alignDown(Where, LineSize)});
    std::memcpy(&Lines.back().Bytes[Where % LineSize], &*Value++, sizeof *Value);
    for (size_t Byte = 0; Byte < sizeof Written; ++Byte)
      Lines.back().Mask |= ByteMask(Written >> Byte * 8 & 1) << (Where % LineSize + Byte);
  }
  return Lines;
}

std::optional<std::vector<Patch>> Leaper::leap(const TaskRequest &Request, const Runner &Run) {
  std::optional<TaskResult> Ran = IsHopeless ? std::nullopt : Run(1, addresses());
  if (!Ran)
    return std::nullopt;
  std::vector<Recurrence::State> Seen = statesOf(*Ran);
  if (Words Written = wordsOf(*Ran, Request.Counters);
      !Rule || Written != Carried || Rule->advance(Seen[0], 1) != Seen[1]) {
    Carried = std::move(Written);
    Rule.reset();
    IsHopeless = Carried.empty() || Carried.size() > Recurrence::MostWords;
    Ran = IsHopeless ? std::nullopt : Run(Recurrence::Samples, addresses());
    if (!Ran)
      return std::nullopt;
    Seen = statesOf(*Ran);
    if (wordsOf(*Ran, Request.Counters) == Carried)
      Rule = Recurrence::fit(Seen);
    IsHopeless = !Rule;
  }
  std::optional<Recurrence::State> Last =
      Rule ? Rule->advance(Seen[0], Request.Count) : std::nullopt;
  return Last ? std::optional(patchesOf(*Last)) : std::nullopt;
}

} // namespace specc
