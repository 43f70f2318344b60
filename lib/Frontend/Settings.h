// What pragmas and attributes make of a function's text, and how a task gets the same.
//
// A task follows its function, so the state that the file's pragmas have left is the same in both.
// This is about what the function changes for itself.
#ifndef SPECC_FRONTEND_SETTINGS_H
#define SPECC_FRONTEND_SETTINGS_H

#include "Frontend/Syntax.h"

#include <map>

namespace specc {

class FunctionSettings {
public:
  FunctionSettings(const Syntax &Source, const clang::FunctionDecl &Function);

  /// Set if no task can be compiled as the function is.
  std::optional<Refusal> refusal() const;
  /// All but the declarations. `Around` are the compound statements that hold the loop.
  Setting at(unsigned Offset, llvm::ArrayRef<const clang::CompoundStmt *> Around) const;
  /// A pragma whose effect outlasts its scope must not act a second time in a task.
  const std::vector<Mention> &lastingPragmas() const { return Lasting; }

private:
  void findRecords(const clang::DeclContext *Owner);
  unsigned packingAt(unsigned Offset) const;

  const Syntax &Source;
  const clang::FunctionDecl &Function;
  std::vector<Mention> Lasting;
  bool ChangesPacking = false;
  /// For each record that the function defines, by its offset.
  std::map<unsigned, unsigned> Packings;
};

} // namespace specc

#endif
