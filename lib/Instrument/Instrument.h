// Makes a marked function fit to run on a slave.
#ifndef SPECC_INSTRUMENT_INSTRUMENT_H
#define SPECC_INSTRUMENT_INSTRUMENT_H

#include "IR/FunctionEditor.h"

namespace specc {

/// LLVM's number for addresses relative to the GS segment.
constexpr unsigned ShadowSpace = 256;

/// Adds the shadow tests and calls the library's stand-ins. The tracker changes
/// memory in ways that cached alias results do not expect, so no pass that was
/// set up before this may run on the function afterwards.
void instrument(llvm::Function &Code, FunctionEditor &Tools, unsigned &NextPermit);

/// What was inferred of a function and of its calls no longer holds once it calls the runtime.
void forgetPromises(llvm::Function &Code);

} // namespace specc

#endif
