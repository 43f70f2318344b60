// Inlines calls between settled copies, across files, within limits on size.
#ifndef SPECC_OUTLINE_INLINER_H
#define SPECC_OUTLINE_INLINER_H

#include "IR/FunctionEditor.h"

namespace specc {

class Inliner {
public:
  /// Of a callee, in instructions: for any caller, and for a task.
  static constexpr unsigned LargestHelper = 60;
  static constexpr unsigned LargestInlined = 400;

  explicit Inliner(FunctionEditor &Tools) : Tools(Tools) {}

  /// The calls that are `Allowed`, of callees of at most that size. Returns those callees.
  std::vector<llvm::Function *> inlineInto(llvm::Function &Caller, unsigned Largest,
                                           llvm::function_ref<bool(llvm::CallBase &)> Allowed);

private:
  bool canInline(llvm::Function &Callee, const llvm::Function &Into);

  FunctionEditor &Tools;
  llvm::DenseMap<llvm::Function *, bool> Recursive;
};

} // namespace specc

#endif
