// The units of a project that specc has not built, from its compile_commands.json.
#ifndef SPECC_DRIVER_DATABASE_H
#define SPECC_DRIVER_DATABASE_H

#include "Driver/Linkage.h"

namespace specc {

/// The C files of the database, or those of them that the command names.
llvm::Expected<Linkage> gatherDatabase(const Options &Command, const ScratchFolder &Scratch);

} // namespace specc

#endif
