// A rough guess at how long code takes, to tell a cheap part from the whole. The
// runtime measures whether the guess was good.
#ifndef SPECC_IR_COST_H
#define SPECC_IR_COST_H

#include "IR/FunctionEditor.h"

namespace specc {

class Costs {
public:
  explicit Costs(FunctionEditor &Tools) : Tools(Tools) {}

  /// In about cycles for each instruction, over one call of the function.
  llvm::DenseMap<const llvm::Instruction *, double> within(llvm::Function &Code);
  double ofCall(llvm::Function &Code);

  /// What a loop of unknown length is taken to do.
  static constexpr double UsualTrips = 32;

private:
  double ofOne(const llvm::Instruction &Step);

  FunctionEditor &Tools;
  llvm::DenseMap<const llvm::Function *, double> Callees;
};

} // namespace specc

#endif
