#include "Versions/Forecast.h"

using namespace llvm;

namespace specc {
namespace {

/// Of the task's time.
constexpr double LargestForecast = 0.45;
constexpr double CheapShare = 0.1;
constexpr size_t MostCandidates = 24;

/// A new block would lie elsewhere when the task runs in earnest.
bool allocates(const Instruction *Step) {
  const auto *Call = dyn_cast<CallBase>(Step);
  const LibraryFunction *Callee = Call ? libraryCalleeOf(*Call) : nullptr;
  return Callee && Callee->allocates();
}

} // namespace

void ForecastSlice::take(std::vector<LoopCarriedDependence> &Dependences, Which Wanted) {
  size_t Attempts = 0;
  for (LoopCarriedDependence &Candidate : Dependences) {
    if (Candidate.How != Treatment::Speculated || (Wanted == Which::Scalars && !Candidate.Scalar) ||
        ++Attempts > MostCandidates)
      continue;
    Slice Wider = Needed;
    for (Instruction *Step : Steady.accesses())
      if (Steady.region().effects().overlap(Candidate.Where, Steady.footprintOf(Step).Writes))
        Wider.insert(Step);
    if (Wider.empty())
      continue;
    Steady.closeBackward(Wider);
    double Allowed = Wanted == Which::Cheap ? Steady.shareOf(Needed) + CheapShare : 1;
    if (Steady.shareOf(Wider) > std::min(Allowed, LargestForecast) || any_of(Wider, allocates))
      continue;
    Candidate.How = Treatment::Forecast;
    Needed = std::move(Wider);
  }
}

bool ForecastSlice::cut() {
  if (!Needed.empty())
    keepOnly(Steady.code(), [&](Instruction *Step) { return Needed.contains(Step); });
  return !Needed.empty();
}

} // namespace specc
