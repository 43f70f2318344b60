// What may pass from one iteration to another.
#ifndef SPECC_LOWER_CARRIED_H
#define SPECC_LOWER_CARRIED_H

#include "Lower/Draft.h"

namespace specc {

/// Memory that the region both writes and reads.
struct Tie {
  Places Where;
  std::string Name;
  /// A variable at one address, as opposed to some element of an array.
  bool Scalar = false;
  Treatment How = Treatment::Speculated;
};

/// The frame's variables that move by a constant step or are folded. `Steady` has
/// no exits.
std::vector<specc_carried> findCarriedVariables(Draft &Steady);

/// Scalars come first. Steps, sums and scratch already have their treatment.
std::vector<Tie> findTies(Region &Subject, Workshop &Tools, llvm::ArrayRef<specc_carried> Carried);

} // namespace specc

#endif
