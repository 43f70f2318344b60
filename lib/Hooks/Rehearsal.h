// Shows what the optimizer would make of the program without its hooks, so that no hook keeps
// alive what Clang would have deleted, or replaced with a formula.
//
// A copy of the module loses its hooks and tasks, and goes through the simplifying half of the
// pipeline. The loops and calls that remain are known by their lines. Where lines are missing or
// shared, the answer is that the code remains, which is what a hook would have assumed.
#ifndef SPECC_HOOKS_REHEARSAL_H
#define SPECC_HOOKS_REHEARSAL_H

#include "Graph/Program.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/OptimizationLevel.h>
#include <map>

namespace llvm {
class CallBase;
class DILocation;
class Loop;
class PassBuilder;
} // namespace llvm

namespace specc {

class Rehearsal {
public:
  /// The builder's own callbacks run on the copy too, and must leave it alone.
  void run(const llvm::Module &Code, const Program &Whole, llvm::PassBuilder &Builder,
           llvm::OptimizationLevel Level);
  bool isRunning() const { return Running; }

  /// Whether anything long remains of the loop whose hook is at that place. The place says
  /// through which calls the hook has been inlined.
  bool keeps(unsigned BlockId, const llvm::DILocation *Hook) const;
  bool keeps(const llvm::Loop &Around) const;
  bool keeps(const llvm::CallBase &Call) const;
  /// Tells the callers of a function with hooks what they would have known of it, so that they
  /// can still drop or hoist the call.
  void restorePurity(llvm::Module &Code) const;

private:
  void noteRemains(const llvm::DILocation *Where, llvm::StringRef Callee = "");
  void noteRecursion(llvm::Module &Plain);
  bool keepsCall(const llvm::DILocation *Where, llvm::StringRef Callee) const;
  bool keepsAnyOf(llvm::StringRef File, unsigned First, unsigned Last) const;

  bool Running = false;
  /// The first and last line of each loop, by its number.
  std::map<unsigned, std::pair<unsigned, unsigned>> Extents;
  std::set<std::pair<std::string, unsigned>> Lines;
  /// The callees of calls that lost their lines when they were moved or merged.
  std::set<std::string> LostCalls;
  /// Functions that write nothing, and whether they always return.
  std::map<std::string, bool> Pure;
};

} // namespace specc

#endif
