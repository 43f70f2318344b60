#ifndef SPECC_DRIVER_DRIVER_H
#define SPECC_DRIVER_DRIVER_H

#include "Driver/Options.h"

namespace specc {

/// Does what the command line asks.
llvm::Error execute(const Options &Command);

} // namespace specc

#endif
