// What may pass from one iteration to another.
#ifndef SPECC_PLAN_DEPENDENCES_H
#define SPECC_PLAN_DEPENDENCES_H

#include "Plan/LoopSlice.h"

namespace specc {

/// Memory that the region both writes and reads.
struct LoopCarriedDependence {
  Places Where;
  std::string Name;
  /// A variable at one address, as opposed to some element of an array.
  bool Scalar = false;
  Treatment How = Treatment::Speculated;
};

/// The frame's variables that move by a constant step or are folded. `Steady` has
/// no exits.
std::vector<specc_carried> findCarriedVariables(LoopSlice &Steady);

/// Scalars come first. Steps, sums, scratch and stamps already have their treatment.
std::vector<LoopCarriedDependence> findDependences(Region &Subject, FunctionEditor &Tools,
                                                   llvm::ArrayRef<specc_carried> Carried);

} // namespace specc

#endif
