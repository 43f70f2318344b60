// Checks code that was proven fit to run in place. Its parts run one after the other, and no
// byte that one writes may be touched by another that could have run at the same time.
//
// Each part has a number, in order. While a fork is open, the parts from its first up to the one
// that is running are exactly those that are parallel to the present access.
#ifndef SPECC_RUNTIME_VERIFY_RACES_H
#define SPECC_RUNTIME_VERIFY_RACES_H

#include <functional>

namespace specc {

/// Runs the parts in order. They may fork again.
void runCheckingRaces(unsigned Block, unsigned Parts, const std::function<void(unsigned)> &Body);

} // namespace specc

#endif
