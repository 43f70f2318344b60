// The compiler's check on itself. A broken module ends the process, and the driver then either
// builds the program sequentially or, under SPECC_SELF_CHECK, fails.
#ifndef SPECC_IR_CHECK_H
#define SPECC_IR_CHECK_H

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/ErrorHandling.h>

namespace specc {

inline void requireValid(const llvm::Module &Code, const llvm::Twine &After) {
  if (verifyModule(Code, &llvm::errs()))
    llvm::report_fatal_error("the module is broken after " + After);
}

inline void requireValid(const llvm::Function &Code) {
  if (verifyFunction(Code, &llvm::errs()))
    llvm::report_fatal_error("the function " + Code.getName() + " is broken");
}

} // namespace specc

#endif
