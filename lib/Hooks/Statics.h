// A static variable that is declared inside a loop is declared again in each task that copies the
// loop. SPECC_SAME marks them all, and here they become one.
#ifndef SPECC_HOOKS_STATICS_H
#define SPECC_HOOKS_STATICS_H

namespace llvm {
class Module;
} // namespace llvm

namespace specc {

/// On the module of one file, before any optimization.
void mergeStatics(llvm::Module &Code);

} // namespace specc

#endif
