// The *task body* of a function is the copy that all versions of a task start from. It has
// no hooks and calls only task bodies and known library functions. Whatever else
// the original did ends the task. Its floating-point results no longer depend on
// how it is optimized.
#ifndef SPECC_OUTLINE_TASKBODY_H
#define SPECC_OUTLINE_TASKBODY_H

#include "Analysis/Library.h"
#include "Outline/Inliner.h"

#include <optional>
#include <set>

namespace specc {

/// An attribute of a function whose copies might compute something else. Its value says why.
constexpr const char *MasterOnlyMark = "specc-master-only";
/// On the function of a sequence's stage, and its copies.
constexpr const char *StageMark = "specc-stage";

class TaskBodies {
public:
  /// Must precede any change to the module's functions.
  /// The hooks of the `Nested` blocks stay, as calls of their tasks.
  TaskBodies(llvm::Module &Code, FunctionEditor &Tools, std::set<unsigned> Nested = {});

  /// A new body for a task, with as many calls inlined as the budget allows.
  llvm::Function &flatten(llvm::Function &Native, unsigned LargestCallee = Inliner::LargestInlined);
  /// For a task from `flatten`, with all that it calls.
  bool reachesMoreThan(llvm::Function &Task, double Instructions);

  /// The functions that a task body calls directly, where the pointer leads to one of them.
  std::vector<llvm::Function *> guessesFor(const llvm::CallInst &Indirect) const;

  /// What another library might call back.
  llvm::ArrayRef<llvm::Function *> callbacks() const { return AddressTaken; }

private:
  struct Summary {
    unsigned Size = 0;
    std::vector<llvm::Function *> Callees;
  };

  llvm::Function &bodyOf(llvm::Function &Original);
  void legalize(llvm::Function &Copy);

  FunctionEditor &Tools;
  Inliner Calls;
  std::set<unsigned> Nested;
  llvm::DenseMap<llvm::Function *, Summary> Summaries;
  std::vector<llvm::Function *> AddressTaken;
  llvm::DenseMap<llvm::Function *, llvm::Function *> Copies;
  std::vector<llvm::Function *> Unfinished;
};

/// The block whose hook this call stands for, if it stands for one.
std::optional<unsigned> nestedBlockOf(const llvm::Instruction &Step);

/// The original may run unseen code, and go on after it.
bool isOpen(const llvm::Function &Body);

/// Why only the master can execute the instruction, or nothing.
std::optional<std::string> obstacleIn(const llvm::Instruction &Step);

/// `None` for all but a call of the library.
Watch watchOf(const llvm::Instruction &Step);

/// The call for `errno`, if the program only reads and writes that. A task body does without it.
bool isPlainUseOfErrno(const llvm::Instruction &Step);

/// It has the inline forms of `putc_unlocked` or `getc_unlocked`, so its task body ends at once.
bool editsStreams(const llvm::Function &Code);

/// It ends in a call such as `exit`.
bool endsProgram(const llvm::BasicBlock &Part);

/// Replaces the instruction, and the rest of its block, with the task's end.
void endTaskAt(llvm::Instruction &Step, const llvm::Twine &Why);

} // namespace specc

#endif
