// What the format of a call of the printf or scanf family lets it do.
#ifndef SPECC_ANALYSIS_FORMATS_H
#define SPECC_ANALYSIS_FORMATS_H

#include "Analysis/Library.h"

#include <llvm/IR/InstrTypes.h>

namespace specc {

/// It may store a count through an argument of a printing function, with `%n`.
bool mayPrintCount(const llvm::CallBase &Call, const LibraryFunction &Callee);

/// It may print an address, with `%p`.
bool mayPrintAddress(const llvm::CallBase &Call, const LibraryFunction &Callee);

/// It may turn text into an address, with `%p`.
bool mayScanAddress(const llvm::CallBase &Call, const LibraryFunction &Callee);

/// It may store the address of a new block, with `%ms` or the older `%as`.
bool mayScanIntoNewBlock(const llvm::CallBase &Call, const LibraryFunction &Callee);

} // namespace specc

#endif
