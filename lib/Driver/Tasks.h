// From one preprocessed file to a module that has its hooks and its loops' tasks.
#ifndef SPECC_DRIVER_TASKS_H
#define SPECC_DRIVER_TASKS_H

#include "Driver/Unit.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace specc {

/// Adds the file's blocks to `Whole`. A loop whose task does not compile
/// stays sequential, and the rest is tried again.
llvm::Expected<std::unique_ptr<llvm::Module>> compileWithTasks(const Unit &Source,
                                                               llvm::LLVMContext &Context,
                                                               Program &Whole,
                                                               FileOutline &Outline);

} // namespace specc

#endif
