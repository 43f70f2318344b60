#include "master/Pieces.h"
#include <map>

namespace specc {

void noteForecast(std::deque<Piece> &Pieces, size_t Index, std::span<const Patch> Written) {
  // An input has no site, so that field tells which piece wrote the line last.
  std::map<Address, Patch> Lines;
  if (Index != 0 && Pieces[Index - 1].Forecast)
    for (const Patch &Earlier : *Pieces[Index - 1].Forecast)
      if (Earlier.Site >= Pieces.front().First)
        Lines.emplace_hint(Lines.end(), Earlier.Line, Earlier);
  for (const Patch &Write : Written) {
    Patch &Line = Lines.try_emplace(Write.Line, Write).first->second;
    Write.applyTo(Line.Bytes.data());
    Line.Mask |= Write.Mask;
    Line.Site = Pieces[Index].First;
  }
  std::vector<Patch> &Merged = Pieces[Index].Forecast.emplace();
  for (const auto &[Where, Line] : Lines)
    Merged.push_back(Line);
}

std::optional<std::vector<Patch>> predictInputs(const Piece *Previous, uint64_t Distance,
                                                Strategy &Learnt, Predictors Enabled,
                                                std::vector<std::pair<Address, Guess>> *Guesses) {
  std::vector<Patch> Inputs;
  if (Distance == 0)
    return Inputs;

  // Surer knowledge comes later, and so overrides.
  for (ValuePredictor::Word &Watched : Learnt.Values.words()) {
    uint32_t Present = *pointerTo<uint32_t>(Watched.Where);
    if (Watched.History.last() != Present)
      Watched.History.restart(Present);
    std::optional<Guess> Made = Watched.History.predict(Distance, Enabled);
    if (!Made)
      return std::nullopt;
    if (Guesses)
      Guesses->emplace_back(Watched.Where, *Made);
    if (Made->Value != Present)
      Inputs.push_back(Patch::of(Watched.Where, &Made->Value, sizeof Made->Value));
  }
  if (Previous && Learnt.forecasts() && Previous->Request.Forecast && !Previous->Forecast)
    return std::nullopt;
  if (Previous && Previous->Forecast)
    Inputs.insert(Inputs.end(), Previous->Forecast->begin(), Previous->Forecast->end());
  return Inputs;
}

} // namespace specc
