// Copies, optimizes and discards functions in the middle of Clang's pipeline.
#ifndef SPECC_IR_FUNCTIONEDITOR_H
#define SPECC_IR_FUNCTIONEDITOR_H

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace specc {

class FunctionEditor {
public:
  /// If it `Checks`, it verifies each function that it is given.
  FunctionEditor(llvm::PassBuilder &Builder, llvm::FunctionAnalysisManager &Analyses, bool Checks);

  /// The copy is internal.
  llvm::Function &copy(llvm::Function &Original, const llvm::Twine &Name,
                       llvm::ValueToValueMapTy *Map = nullptr);
  /// All of the -O2 simplifications.
  void simplify(llvm::Function &Code);
  /// Gives each loop one entry, one latch and exits of its own.
  void normalize(llvm::Function &Code);
  /// Has Polly rearrange the loops, in an order that keeps every dependence. False if it
  /// changed nothing, or would take long. Parallel loops become new functions, and calls of
  /// libgomp.
  bool tile(llvm::Function &Code);
  void discard(llvm::Function &Code);

  /// To be called after any change by hand.
  void changed(llvm::Function &Code);
  template <typename Analysis> auto &get(llvm::Function &Code) {
    return Analyses.getResult<Analysis>(Code);
  }

private:
  llvm::PassBuilder &Builder;
  llvm::FunctionAnalysisManager &Analyses;
  bool Checks;
  llvm::FunctionPassManager Simplification;
  llvm::FunctionPassManager Normalization;
};

/// Calls a function that the runtime defines.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &Builder, const llvm::Twine &Name,
                            llvm::Type *Result, llvm::ArrayRef<llvm::Value *> Arguments);

void replaceInstruction(llvm::Instruction &Old, llvm::Value *New);

bool isCallTo(const llvm::Instruction &Step, llvm::StringRef Name);

/// A list that stays valid while the function grows.
std::vector<llvm::Instruction *> instructionsOf(llvm::Function &Code);

/// The offset into its function's frame, if the pointer is at a fixed one.
std::optional<unsigned> frameOffsetOf(const llvm::Value *Pointer, const llvm::Function &Task);

} // namespace specc

#endif
