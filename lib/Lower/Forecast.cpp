#include "Lower/Forecast.h"

using namespace llvm;

namespace specc {
namespace {

/// Of the task's time. An array may be mere scratch, so it must come cheaper.
constexpr double LargestShareWithScalar = 0.45;
constexpr double LargestShareOfArray = 0.1;
constexpr size_t MostAttempts = 24;

/// A new block would lie elsewhere when the task runs in earnest.
bool allocates(const Instruction *Step) {
  const auto *Call = dyn_cast<CallBase>(Step);
  const LibraryFunction *Callee = Call ? libraryCalleeOf(*Call) : nullptr;
  return Callee && Callee->allocates();
}

} // namespace

bool cutToForecast(Draft &Steady, std::vector<Tie> &Ties) {
  Slice Needed;
  size_t Attempts = 0;
  for (Tie &Candidate : Ties) {
    if (Candidate.How != Treatment::Speculated || ++Attempts > MostAttempts)
      continue;
    Slice Wider = Needed;
    for (Instruction *Step : Steady.accesses())
      if (Steady.region().effects().overlap(Candidate.Where, Steady.footprintOf(Step).Writes))
        Wider.insert(Step);
    if (Wider.empty())
      continue;
    Steady.closeBackward(Wider);
    double Allowed =
        Candidate.Scalar ? LargestShareWithScalar : Steady.shareOf(Needed) + LargestShareOfArray;
    if (Steady.shareOf(Wider) > std::min(Allowed, LargestShareWithScalar) ||
        any_of(Wider, allocates))
      continue;
    Candidate.How = Treatment::Forecast;
    Needed = std::move(Wider);
  }
  if (Needed.empty())
    return false;
  keepOnly(Steady.code(), [&](Instruction *Step) { return Needed.contains(Step); });
  return true;
}

} // namespace specc
