// Turns unwanted ways out of a task into straight code.
//
//   if (c) leave; rest      becomes      require(!c); rest
//
// The rest then no longer depends on `c`, so a slice can leave it out or check it
// later. A requirement that fails ends the task.
#ifndef SPECC_IR_EXITS_H
#define SPECC_IR_EXITS_H

#include "IR/FunctionEditor.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

namespace specc {

using BlockSet = llvm::DenseSet<const llvm::BasicBlock *>;

/// The blocks from which the task can still run out of its count.
BlockSet blocksBeforePause(llvm::Function &Task);

/// For the paths that end the task or never end.
void requireReturn(llvm::Function &Task);

/// For the loop's own exits, from those branches that `Chosen` accepts.
void requirePause(llvm::Function &Task, llvm::function_ref<bool(const llvm::Instruction &)> Chosen);

void require(llvm::IRBuilderBase &Builder, llvm::Value *Condition, llvm::StringRef Why);
bool isRequirement(const llvm::Instruction &Step);

/// Why the function ends its task, for the first place where it does.
std::optional<std::string> reasonForEnding(llvm::Function &Code);

/// Makes each requirement a branch again. `Fail` fills the block that it takes.
void lowerRequirements(
    llvm::Function &Task,
    llvm::function_ref<void(llvm::Instruction &Unreachable, llvm::StringRef Why)> Fail);

/// The same, with a branch that returns `Exit`.
void returnAtRequirements(llvm::Function &Task, int Exit);

void removePauses(llvm::Function &Task);

} // namespace specc

#endif
