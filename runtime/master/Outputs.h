// What the runtime tells the user: statistics, the trace, and progress.
#ifndef SPECC_RUNTIME_MASTER_OUTPUTS_H
#define SPECC_RUNTIME_MASTER_OUTPUTS_H

#include <cstdint>

namespace specc {

struct Runtime;

/// Has the files that the settings name written when this process exits.
void arrangeOutputs(Runtime &Shared);

/// Updates a line on the terminal, a few times a second. `Total` is 0 if it is not known.
void showProgress(unsigned Block, uint64_t Done, uint64_t Total);

} // namespace specc

#endif
