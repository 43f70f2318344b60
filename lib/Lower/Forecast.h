// A *forecast* is the part of a loop that computes only what the next iterations
// need: the list pointer, the generator's state, the position in the input. A
// slave runs it first, so that the next task can start. It is only a prediction,
// so it may ignore every exit and every failure.
#ifndef SPECC_LOWER_FORECAST_H
#define SPECC_LOWER_FORECAST_H

#include "Lower/Carried.h"

namespace specc {

class ForecastSlice {
public:
  enum class Which : uint8_t { Cheap, Scalars };

  /// The draft has no exits.
  explicit ForecastSlice(Draft &Steady) : Steady(Steady) {}

  /// Takes on those of the ties that are still speculated and that it can afford, and marks them.
  void take(std::vector<Tie> &Ties, Which Wanted);
  /// Cuts the draft down to them. False if there are none.
  bool cut();

private:
  Draft &Steady;
  Slice Needed;
};

} // namespace specc

#endif
