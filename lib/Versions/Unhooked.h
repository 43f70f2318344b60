// While a loop has the slaves, the hooks inside it do nothing, but they still keep loads in inner
// loops and locals in memory. So the master runs its share in a copy without them.
#ifndef SPECC_VERSIONS_UNHOOKED_H
#define SPECC_VERSIONS_UNHOOKED_H

#include "IR/FunctionEditor.h"

namespace specc {

class UnhookedCopies {
public:
  explicit UnhookedCopies(FunctionEditor &Tools) : Tools(Tools) {}

  /// Null if the function is as good. Callees are copied once for all their callers.
  llvm::Function *of(llvm::Function &Original);

private:
  FunctionEditor &Tools;
  llvm::DenseMap<llvm::Function *, llvm::Function *> Copies;
};

} // namespace specc

#endif
