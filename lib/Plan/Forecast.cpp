#include "Plan/Forecast.h"

using namespace llvm;

namespace specc {
namespace {

/// Of the task's time.
constexpr double LargestForecast = 0.45;
constexpr double CheapShare = 0.1;
constexpr size_t MostCandidates = 24;

/// A new block would lie elsewhere when the task runs in earnest, and a clock would have moved on.
bool isUnrepeatable(const Instruction *Step) {
  const auto *Call = dyn_cast<CallBase>(Step);
  const LibraryFunction *Callee = Call ? libraryCalleeOf(*Call) : nullptr;
  return Callee && Callee->isUnrepeatable();
}

} // namespace

ForecastPlan::ForecastPlan(Region &Subject, FunctionEditor &Tools, Costs &Prices)
    : Steady(Subject, Tools, Prices) {
  Steady.assumeNoExit();
}

void ForecastPlan::take(MutableArrayRef<LoopCarriedDependence> Dependences, Which Wanted) {
  size_t Attempts = 0;
  for (LoopCarriedDependence &Candidate : Dependences) {
    if (Candidate.How != Treatment::Speculated || (Wanted == Which::Scalars && !Candidate.Scalar) ||
        ++Attempts > MostCandidates)
      continue;
    Slice Wider = Needed;
    Wider.set_union(Steady.writersOf(Candidate.Where));
    if (Wider.empty())
      continue;
    Steady.closeBackward(Wider);
    double Allowed = Wanted == Which::Cheap ? Steady.shareOf(Needed) + CheapShare : 1;
    if (Steady.shareOf(Wider) > std::min(Allowed, LargestForecast) || any_of(Wider, isUnrepeatable))
      continue;
    Candidate.How = Treatment::Forecast;
    Needed = std::move(Wider);
  }
}

} // namespace specc
