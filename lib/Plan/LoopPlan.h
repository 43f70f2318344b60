// All that is decided about one loop: the remedy for each dependence between its iterations, and
// the slices of its graph that the remedies need. Versions/Loop.h makes the code from this, and
// remarks, the block graph, reports and the runtime's tables read its summary.
#ifndef SPECC_PLAN_LOOPPLAN_H
#define SPECC_PLAN_LOOPPLAN_H

#include "Plan/Forecast.h"
#include "Plan/Tail.h"
#include "Plan/Tracking.h"

namespace specc {

struct LoopPlan {
  std::vector<LoopCarriedDependence> Dependences;
  std::vector<specc_carried> Carried;

  /// If set, the loop can run in place.
  std::unique_ptr<LoopSlice> Inspector;
  std::string InspectedAccesses;

  /// If set, it gets no version for slaves.
  std::optional<Refusal> Hopeless;
  std::unique_ptr<ForecastPlan> Forecast;
  std::optional<TailPlan> Tail;
  /// The copy of each callee in which the accesses to track are marked.
  llvm::DenseMap<llvm::Function *, llvm::Function *> Callees;
};

LoopPlan planLoop(Region &Subject, FunctionEditor &Tools, Costs &Prices, TrackingMarker &Marker);

/// Fills in all but what depends on the versions' code.
void summarize(const LoopPlan &Planned, Plan &Summary);

} // namespace specc

#endif
