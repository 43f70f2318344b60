// Which values of a function get variables, and their names.
//
// A value that the source names has a variable of that name. One that is used once, just after it
// is computed, becomes a part of its user's expression.
#ifndef SPECC_EMIT_VARIABLES_H
#define SPECC_EMIT_VARIABLES_H

#include "Emit/Values.h"

#include <llvm/ADT/DenseSet.h>

namespace specc {

class LocalVariables {
public:
  /// Tells `Values` of the variables.
  LocalVariables(const llvm::Function &Code, FileScope &File, ValuePrinter &Values);

  /// Whether it is a statement of its own.
  bool isStatement(const llvm::Instruction &Step) const {
    return Needed.contains(&Step) && !Folded.contains(&Step);
  }
  /// Whether the value's expression reads the variable of `Phi`.
  bool reads(const llvm::Value &Given, const llvm::PHINode &Phi) const;
  std::string declare(llvm::StringRef Wanted, const std::string &Type, llvm::StringRef Start = "");
  std::string label(const llvm::BasicBlock &Part);

  std::vector<std::string> Parameters;
  /// Whole lines.
  std::vector<std::string> declarations() const;

private:
  void findNeeded();
  void fold(const llvm::BasicBlock &Part);
  void addVariable(const llvm::Instruction &Step);
  void addStorage(const llvm::AllocaInst &Slot);

  const llvm::Function &Code;
  FileScope &File;
  ValuePrinter &Values;
  llvm::DenseSet<const llvm::Instruction *> Needed;
  llvm::DenseSet<const llvm::Instruction *> Folded;
  /// Those whose results are used.
  llvm::DenseSet<const llvm::Instruction *> Read;
  llvm::StringSet<> Names;
  llvm::StringSet<> LabelNames;
  llvm::DenseMap<const llvm::BasicBlock *, std::string> Labels;
  std::vector<std::string> Storage;
  /// Declarators, by the type that they share.
  std::map<std::string, std::vector<std::string>> Declarators;
};

} // namespace specc

#endif
