#include "master/Pieces.h"
#include "prediction/Steps.h"

namespace specc {

std::optional<std::vector<Patch>> predictInputs(const specc_block &Loop, const char *Frame,
                                                const std::deque<Piece> &Pieces, size_t Earlier,
                                                Strategy &Learnt, Predictors Enabled) {
  std::vector<Patch> Inputs;
  if (Earlier == 0)
    return Inputs;
  uint64_t Distance = 0;
  for (size_t Index = 0; Index < Earlier; ++Index)
    Distance += Pieces[Index].Count;

  // Surer knowledge comes later, and so overrides.
  const Piece &Previous = Pieces[Earlier - 1];
  for (ValuePredictor::Word &Watched : Learnt.Values.words()) {
    uint32_t Present = *pointerTo<uint32_t>(Watched.Where);
    if (Watched.History.last() != Present)
      Watched.History.restart(Present);
    std::optional<uint32_t> Guess = Watched.History.predict(Distance, Enabled);
    if (!Guess)
      return std::nullopt;
    if (*Guess != Present)
      Inputs.push_back(Patch::of(Watched.Where, &*Guess, sizeof *Guess));
  }
  if (Learnt.forecasts() && Previous.Request.Forecast && !Previous.Forecast)
    return std::nullopt;
  for (size_t Index = 0; Index < Earlier; ++Index)
    if (const std::optional<std::vector<Patch>> &Expected = Pieces[Index].Forecast)
      Inputs.insert(Inputs.end(), Expected->begin(), Expected->end());
  std::vector<Patch> Stepped = steppedInputs(Loop, Frame, Distance);
  Inputs.insert(Inputs.end(), Stepped.begin(), Stepped.end());
  return Inputs;
}

} // namespace specc
