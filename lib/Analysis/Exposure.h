// The ways in which a program's objects and functions can be reached without a pointer that the
// module shows: through the linker, the loader, assembly, the C library, or an address that went
// through arithmetic or text.
#ifndef SPECC_ANALYSIS_EXPOSURE_H
#define SPECC_ANALYSIS_EXPOSURE_H

#include <llvm/IR/Module.h>

#include <vector>

namespace specc {

/// What unseen code may use. `OpenWorld`: that includes all external names.
std::vector<const llvm::Constant *> exposedGlobals(const llvm::Module &Whole, bool OpenWorld);

/// Whether some pointer is made from a number or from text. It may then point to any object
/// whose address the program has turned into either.
bool makesPointers(const llvm::Module &Whole);

/// Whether the program, or code that it may call, may make a shared mapping.
bool mayShareMappings(const llvm::Module &Whole, bool OpenWorld);

/// The program may give `printf` conversions of its own.
bool extendsPrintf(const llvm::Module &Whole);

} // namespace specc

#endif
