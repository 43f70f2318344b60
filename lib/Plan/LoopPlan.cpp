#include "Plan/LoopPlan.h"

#include "Plan/Proofs/InPlace.h"

using namespace llvm;

namespace specc {
namespace {

/// In cycles. Shorter iterations cannot hide a wrong guess or the tracking.
constexpr double ShortIteration = 40;

class LoopPlanner {
public:
  LoopPlanner(Region &Subject, FunctionEditor &Tools, Costs &Prices)
      : Subject(Subject), Tools(Tools), Prices(Prices) {}

  LoopPlan run(TrackingMarker &Marker);

private:
  bool planInspector(bool SeparatesBuffers);
  bool hasShortIterations() const {
    return Prices.ofCall(Subject.task()) < ShortIteration * Costs::UsualTrips;
  }
  void planHandover();
  void planSlices();
  std::optional<Refusal> obstacleToSpeculation();

  Region &Subject;
  FunctionEditor &Tools;
  Costs &Prices;
  LoopPlan Made;
};

bool LoopPlanner::planInspector(bool SeparatesBuffers) {
  auto Inspector = std::make_unique<LoopSlice>(Subject, Tools, Prices);
  Inspector->assumeNoExit();
  Made.Carried = findCarriedVariables(*Inspector);
  std::optional<std::string> Accesses =
      cutToInspector(*Inspector, Made.Carried, Prices, SeparatesBuffers);
  if (!Accesses)
    return false;
  Made.Inspector = std::move(Inspector);
  Made.InspectedAccesses = *Accesses;
  return true;
}

/// New blocks are enough if their tail takes over the same dependences.
void LoopPlanner::planHandover() {
  std::vector<LoopCarriedDependence> Treated = Made.Dependences;
  Made.Tail = planTail(Subject, Tools, Prices, Made.Dependences, Handover::Anything);
  if (!Made.Tail)
    return;
  std::optional<TailPlan> Lighter = planTail(Subject, Tools, Prices, Treated, Handover::NewBlocks);
  if (Lighter && std::ranges::equal(Treated, Made.Dependences, {}, &LoopCarriedDependence::How,
                                    &LoopCarriedDependence::How))
    Made.Tail = std::move(Lighter);
}

void LoopPlanner::planSlices() {
  // A forecast runs beside the task, and again through the master's gap. So a costly one comes
  // after the tail.
  Made.Forecast = std::make_unique<ForecastPlan>(Subject, Tools, Prices);
  Made.Forecast->take(Made.Dependences, ForecastPlan::Which::Cheap);
  Made.Tail = planTail(Subject, Tools, Prices, Made.Dependences, Handover::Nothing);
  Made.Forecast->take(Made.Dependences, ForecastPlan::Which::Scalars);
  // Such a tail runs tracked, and may have a task for each iteration.
  if (!Made.Tail && !hasShortIterations())
    planHandover();
  if (Made.Forecast->Needed.empty())
    Made.Forecast.reset();
}

std::optional<Refusal> LoopPlanner::obstacleToSpeculation() {
  auto Stubborn = find_if(Made.Dependences, [](const LoopCarriedDependence &Each) {
    return Each.Scalar && Each.How == Treatment::Speculated;
  });
  if (Stubborn == Made.Dependences.end() || !hasShortIterations())
    return std::nullopt;
  return Refusal{Reason::Dependent, Stubborn->Name};
}

LoopPlan LoopPlanner::run(TrackingMarker &Marker) {
  // Ranges are tried first, since they also serve where a buffer is both read and written.
  if (!planInspector(false) && hasOnlyMemoryEffects(Subject.functions()))
    planInspector(true);
  Made.Dependences = findDependences(Subject, Tools, Made.Carried);
  // Slices inherit the marks.
  Made.Callees = Marker.mark(Subject);
  planSlices();
  Made.Hopeless = obstacleToSpeculation();
  return std::move(Made);
}

std::vector<CarriedValue> valuesOf(ArrayRef<LoopCarriedDependence> Dependences) {
  std::vector<CarriedValue> Values;
  for (const LoopCarriedDependence &Each : Dependences) {
    auto Known = std::ranges::find(Values, Each.Name, &CarriedValue::Name);
    if (Known == Values.end())
      Values.push_back({Each.Name, Each.How});
    else
      Known->How = std::max(Known->How, Each.How);
  }
  return Values;
}

} // namespace

LoopPlan planLoop(Region &Subject, FunctionEditor &Tools, Costs &Prices, TrackingMarker &Marker) {
  return LoopPlanner(Subject, Tools, Prices).run(Marker);
}

void summarize(const LoopPlan &Planned, Plan &Summary) {
  Summary.Carried = Planned.Carried;
  Summary.InspectedAccesses = Planned.InspectedAccesses;
  Summary.HandsOver = Planned.Tail && Planned.Tail->Needs != Handover::Nothing;
  Summary.SplitsSingly = Planned.Tail && Planned.Tail->Needs == Handover::Anything;
  Summary.Values = valuesOf(Planned.Dependences);
  // The inspector has found that chunks need nothing from each other but their folds.
  for (CarriedValue &Value : Summary.Values)
    if (Planned.Hopeless && Planned.Inspector && Value.How > Treatment::Scratch)
      Value.How = Treatment::Folded;
  for (const LoopCarriedDependence &Each : Planned.Dependences) {
    Summary.Ordered |=
        Each.Scalar && (Each.How == Treatment::Forecast || Each.How == Treatment::Tail);
    Summary.Doubtful |= !Planned.Inspector && Each.How == Treatment::Speculated;
  }
}

} // namespace specc
