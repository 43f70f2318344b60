#include "Versions/Loop.h"

#include "Plan/Proofs/InPlace.h"
#include "Versions/Guards.h"
#include "Versions/Split.h"

using namespace llvm;

namespace specc {

bool runsOnSlaves(Version Kind) {
  return is_contained(
      {Version::Tracked, Version::Forecast, Version::Head, Version::Tail, Version::Delegating},
      Kind);
}

VersionSet deriveVersions(Region &Subject, LoopPlan Planned, FunctionEditor &Tools, Costs &Prices) {
  VersionSet Made;
  if (Planned.Inspector) {
    Made[Version::Inspector] = &Planned.Inspector->release();
    LoopSlice Body(Subject, Tools, Prices);
    Body.assumeNoExit();
    cutToInPlace(Body);
    Made[Version::InPlace] = &Body.release();
  }
  if (Planned.Hopeless)
    return Made;

  Made[Version::Tracked] = &Tools.copy(Subject.task(), "specc.tracked");
  if (ForecastPlan *Forecast = Planned.Forecast.get()) {
    keepOnly(Forecast->Steady.code(),
             [&](Instruction *Step) { return Forecast->Needed.contains(Step); });
    Made[Version::Forecast] = &Forecast->Steady.release();
  }
  if (Planned.Tail) {
    Made[Version::Tail] = &splitOffTail(*Planned.Tail);
    Made[Version::Head] = &Planned.Tail->Loop->release();
    // A plain tail runs before its head's writes are committed.
    if (Function *Plain =
            Planned.Tail->HandedOver.empty() ? makePlainTail(*Made[Version::Tail], Tools) : nullptr)
      Made[Version::PlainTail] = Plain;
  }
  for (auto [Kind, Code] : Made)
    if (runsOnSlaves(Kind))
      redirectCalls(*Code, Planned.Callees);
  return Made;
}

} // namespace specc
