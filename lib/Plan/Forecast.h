// A *forecast* is the part of a loop that computes only what the next iterations need: the list
// pointer, the generator's state, the position in the input. It is the backward slice of some
// dependences. A slave runs it first, so that the next task can start. It is only a prediction, so
// it may ignore every exit and every failure.
#ifndef SPECC_PLAN_FORECAST_H
#define SPECC_PLAN_FORECAST_H

#include "Plan/Dependences.h"

namespace specc {

class ForecastPlan {
public:
  enum class Which : uint8_t { Cheap, Scalars };

  ForecastPlan(Region &Subject, FunctionEditor &Tools, Costs &Prices);

  /// Takes on those of the dependences that are still speculated and that it can afford, and marks
  /// them.
  void take(llvm::MutableArrayRef<LoopCarriedDependence> Dependences, Which Wanted);

  /// It has no exits.
  LoopSlice Steady;
  Slice Needed;
};

} // namespace specc

#endif
