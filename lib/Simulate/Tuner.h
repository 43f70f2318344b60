// Chooses hints from a trace: by what a parallel run measured, or by simulating a sequential one.
#ifndef SPECC_SIMULATE_TUNER_H
#define SPECC_SIMULATE_TUNER_H

#include "Simulate/Machine.h"

namespace specc::trace {

/// Returns the text of a hints file. Only a sequential trace needs the machine.
std::string tune(const Trace &Run, const Machine &On);

} // namespace specc::trace

#endif
