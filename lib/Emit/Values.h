// The values of IR as C expressions.
#ifndef SPECC_EMIT_VALUES_H
#define SPECC_EMIT_VALUES_H

#include "Emit/Scope.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace specc {

class ValuePrinter {
public:
  ValuePrinter(FileScope &File, const llvm::DataLayout &Layout) : File(File), Layout(Layout) {}

  /// The values that have variables. Any other is computed where it is used.
  llvm::DenseMap<const llvm::Value *, Expression> Variables;
  bool RoundsAsItRuns = false;

  Expression of(const llvm::Value &Given);
  /// The same where C widens a small literal by itself.
  Expression bare(const llvm::Value &Given);
  Expression condition(const llvm::Value &Given, bool Negated);
  /// What an instruction computes, or does if it has no result. No text if it does nothing.
  Expression compute(const llvm::Operator &Step);
  /// What C has left of an integer, cut to the width of the type.
  Expression narrow(const Expression &Wide, llvm::Type *Wanted);

private:
  /// A scalar, or one lane of a vector.
  struct Operand {
    Expression Printed;
    llvm::Type *Type = nullptr;
    const llvm::ConstantInt *Known = nullptr;
  };
  using Operands = llvm::ArrayRef<Operand>;

  Operand lane(const llvm::Value &Given, unsigned Index);
  /// Applies `Scalar` to the operands, or to each of their lanes.
  Expression overLanes(const llvm::User &Step, unsigned OperandCount,
                       llvm::function_ref<Expression(Operands, llvm::Type *)> Scalar);
  Expression list(llvm::Type *Whole, llvm::function_ref<std::string(unsigned)> Element);
  Expression asSigned(const Operand &Given);
  Expression asUnsigned(const Operand &Given);

  Expression constant(const llvm::Constant &Given);
  Expression arithmetic(unsigned Opcode, Operands Given, llvm::Type *Result);
  Expression comparison(llvm::CmpInst::Predicate Test, Operands Given);
  Expression conversion(unsigned Opcode, const Operand &Given, llvm::Type *Result);
  Expression reinterpret(const llvm::Value &Given, llvm::Type *Result);
  Expression choice(Operands Given);
  Expression element(const llvm::GEPOperator &Step);
  Expression member(const llvm::Instruction &Step);

  // Accesses.cpp
  Expression load(const llvm::LoadInst &Step);
  Expression store(const llvm::StoreInst &Step);
  Expression atomic(const llvm::Instruction &Step);
  /// Nothing if C has no object of that type.
  std::optional<Expression> object(const llvm::Value &Address, llvm::Type *Held,
                                   llvm::Align Alignment, bool IsVolatile);

  // Calls.cpp
  Expression call(const llvm::CallInst &Step);
  Expression assembly(const llvm::CallInst &Step);
  Expression intrinsic(const llvm::CallInst &Step);
  std::optional<Expression> memoryIntrinsic(const llvm::CallInst &Step);
  Expression scalarIntrinsic(const llvm::CallInst &Step, Operands Given, llvm::Type *Result);
  std::optional<Expression> integerIntrinsic(llvm::StringRef Name, Operands Given,
                                             llvm::Type *Result);

  FileScope &File;
  const llvm::DataLayout &Layout;
};

/// As in `sqrtf`.
const char *mathSuffix(const llvm::Type &Given);
/// Whether the instruction only tells the optimizer something.
bool isHint(const llvm::Instruction &Step);
/// Whether its expression holds each operand's text just once.
bool printsOperandsOnce(const llvm::Instruction &Step);

} // namespace specc

#endif
