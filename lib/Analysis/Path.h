// What is known of a function's integers and pointers along one path through it.
#ifndef SPECC_ANALYSIS_PATH_H
#define SPECC_ANALYSIS_PATH_H

#include "Analysis/Linear.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <optional>

namespace specc {

struct Term {
  /// Equal to the machine's value, modulo its width.
  Linear Value;
  /// Equal outright, with the machine's value read as signed.
  bool Exact = true;
  /// For a pointer: the argument, global, local or load that it was derived from.
  llvm::Value *Base = nullptr;
};

class Path {
public:
  explicit Path(Prover &Logic) : Logic(&Logic) {}

  Term termOf(llvm::Value *Node);
  void bind(const llvm::Value *Node, Term Meaning) { Terms[Node] = std::move(Meaning); }
  Linear fresh() { return Linear::unknown(++LastUnknown); }

  /// That it is at least 0.
  void assume(Linear Fact) { Facts.push_back(std::move(Fact)); }
  void assume(llvm::Value *Condition, bool Holds);
  void compare(llvm::CmpInst::Predicate Order, llvm::Value *Left, llvm::Value *Right);
  bool proves(const Linear &Claim) const { return Logic->implies(Facts, Claim); }
  /// Whether the term is the value of that type, read as signed or as not negative.
  bool isTrueValue(const Term &Subject, llvm::Type *Of, bool Signed) const;

  /// What each loop variable was when its loop was entered.
  std::map<const llvm::Value *, Term> Initial;

private:
  std::optional<Term> derive(llvm::Operator &Step);
  std::optional<Term> divide(llvm::Value *Dividend, int64_t Divisor, bool Signed, bool Exactly);
  std::optional<Term> address(llvm::GEPOperator &Step);

  Prover *Logic;
  std::map<const llvm::Value *, Term> Terms;
  std::vector<Linear> Facts;
  unsigned LastUnknown = 0;
};

} // namespace specc

#endif
