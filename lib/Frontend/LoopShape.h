// What a loop's text says of how long it runs.
#ifndef SPECC_FRONTEND_LOOPSHAPE_H
#define SPECC_FRONTEND_LOOPSHAPE_H

#include "Frontend/Syntax.h"
#include <map>

namespace specc {

/// A count that can be evaluated before the loop without any effect. The runtime
/// takes it as a guess, so it need not notice a body that moves the bounds.
std::optional<TripCount> findTripCount(const Syntax &Source, const LoopParts &Loop);

/// The values that the counters of enclosing loops take, where those are constants.
using CounterRanges = std::map<const clang::VarDecl *, std::pair<double, double>>;
CounterRanges withCounterOf(const Syntax &Source, const LoopParts &Loop, CounterRanges Outer);

/// How many innermost iterations one iteration of the loop stands for, at most. Nothing
/// if it holds a call or a loop of unknown length.
std::optional<double> fixedWorkPerIteration(const Syntax &Source, const LoopParts &Loop,
                                            const CounterRanges &Outer);

/// The same for the whole loop.
std::optional<double> fixedWork(const Syntax &Source, const LoopParts &Loop,
                                const CounterRanges &Outer);

} // namespace specc

#endif
