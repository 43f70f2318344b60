// A *forecast* is the part of a loop that computes only what the next iterations
// need: the list pointer, the generator's state, the position in the input. A
// slave runs it first, so that the next task can start. It is only a prediction,
// so it may ignore every exit and every failure.
#ifndef SPECC_VERSIONS_FORECAST_H
#define SPECC_VERSIONS_FORECAST_H

#include "Plan/Dependences.h"

namespace specc {

class ForecastSlice {
public:
  enum class Which : uint8_t { Cheap, Scalars };

  /// The loop has no exits.
  explicit ForecastSlice(LoopSlice &Steady) : Steady(Steady) {}

  /// Takes on those of the dependences that are still speculated and that it can afford, and marks
  /// them.
  void take(std::vector<LoopCarriedDependence> &Dependences, Which Wanted);
  /// Cuts the loop down to them. False if there are none.
  bool cut();

private:
  LoopSlice &Steady;
  Slice Needed;
};

} // namespace specc

#endif
