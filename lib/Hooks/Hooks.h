// Keeps hooks from changing how the rest of the program is optimized.
#ifndef SPECC_HOOKS_HOOKS_H
#define SPECC_HOOKS_HOOKS_H

#include "Graph/Program.h"
#include "Hooks/Rehearsal.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

namespace specc {

/// Lets a function be inlined as if it had no hooks.
void discountHooks(llvm::Module &Code, const Program &Whole);

/// Where all of a block's hooks pass one constant, puts it in the block's task,
/// which then folds as the original loop does. Returns the tasks that changed.
std::vector<llvm::Function *> passConstantInputs(llvm::Module &Code, const Block &Subject);

/// Makes the hooks of light loops do nothing where their trips are known to be few, so that the
/// loops can be unrolled. Returns the blocks of those hooks.
std::vector<unsigned> removeHooksOfShortLoops(llvm::Function &Code,
                                              llvm::FunctionAnalysisManager &Analyses);

/// Makes the hooks do nothing whose loops the optimizer would have deleted. Returns their blocks.
std::vector<unsigned> removeHooksOfDeadLoops(llvm::Function &Code, const Rehearsal &Unhooked);

/// Marks the calls that would have been tail calls, and turns recursive ones into loops. A hook
/// gives the addresses of locals away, but only until it returns.
llvm::PreservedAnalyses keepTailCalls(llvm::Function &Code,
                                      llvm::FunctionAnalysisManager &Analyses);

/// A function whose loop calls it again gets a copy without that hook, for its own
/// recursive calls. Only the levels that the runtime drives then pay for the hook.
void unhookRecursion(llvm::Module &Code);

std::vector<llvm::CallInst *> hooksOf(llvm::Module &Code, unsigned BlockId);
/// The task of a loop, or the stages of a sequence.
std::vector<llvm::Function *> tasksOf(llvm::Module &Code, const Block &Subject);

/// The marker of `sequential` must stay until the tasks have been made.
void removeMarker(llvm::Module &Code, llvm::StringRef Name);

/// Makes the hooks of the chosen blocks do nothing. False if there were none.
bool removeHooks(llvm::Function &Code, llvm::function_ref<bool(unsigned)> Chosen);

} // namespace specc

#endif
