// A *forecast* is the part of a loop that computes only what the next iterations
// need: the list pointer, the generator's state, the position in the input. A
// slave runs it first, so that the next task can start. It is only a prediction,
// so it may ignore every exit and every failure.
#ifndef SPECC_LOWER_FORECAST_H
#define SPECC_LOWER_FORECAST_H

#include "Lower/Carried.h"

namespace specc {

/// Cuts a draft without exits down to the ties that are cheap to compute, and
/// marks them. False if there are none.
bool cutToForecast(Draft &Steady, std::vector<Tie> &Ties);

} // namespace specc

#endif
