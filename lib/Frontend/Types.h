// Writes types, and the declarations that they need, from the syntax tree. In
//
//   enum { TAPS = sizeof taps / sizeof *taps };
//
// the text means something else wherever `taps` does. So a task gets
//
//   typedef enum { TAPS = 12 } specc_type_96;
//
// and each record is followed by assertions on its layout.
#ifndef SPECC_FRONTEND_TYPES_H
#define SPECC_FRONTEND_TYPES_H

#include "Frontend/Syntax.h"

#include <llvm/ADT/StringSet.h>
#include <map>

namespace specc {

class TypeWriter {
public:
  /// The `Mentioned` local declarations keep their names, and may hide those of the file.
  TypeWriter(const Syntax &Source, llvm::ArrayRef<const clang::NamedDecl *> Mentioned,
             unsigned LoopBegins);

  /// Gives the length of a variable-length array, from `ArrayLength::Path`.
  using LengthSource = llvm::function_ref<std::string(const std::string &Path)>;

  /// As one specifier, so that types compose without C's declarator syntax.
  std::string spell(clang::QualType Type, LengthSource Length = nullptr,
                    const std::string &Path = "");
  /// A local tag, enumerator, typedef or external name.
  void declare(const clang::NamedDecl *Subject, LengthSource Length = nullptr);

  /// All that the types spelt so far need.
  std::string declarations() const;
  /// False if some type has no spelling outside its function.
  bool succeeded() const { return !Failed; }

private:
  std::string spellUnqualified(const clang::Type *Bodies, LengthSource Length,
                               const std::string &Path);
  std::string spellFunction(const clang::FunctionType *Function);
  std::string spellFileTag(const clang::TagDecl *Tag);
  std::string spellLocalTag(const clang::TagDecl *Tag);
  std::string bodyOf(const clang::RecordDecl *Record, const std::string &Name);
  std::string bodyOf(const clang::EnumDecl *Enum, const std::string &Name);
  std::string assertionsOn(const clang::RecordDecl *Record, const std::string &Spelling) const;
  std::string nameOf(const clang::NamedDecl *Local);
  /// A name, declared before all local ones, for a type that is written in the file's terms.
  std::string alias(const std::string &Type, const std::string &Attributes = "");

  const Syntax &Source;
  clang::ASTContext &Context;
  unsigned LoopBegins;
  llvm::DenseMap<const clang::Decl *, std::string> Names;
  llvm::StringSet<> OrdinaryNames;
  llvm::StringSet<> TagNames;
  llvm::DenseMap<const clang::Decl *, std::string> Spellings;
  std::map<std::string, std::string> Aliases;
  std::string Prologue;
  /// By where the original ends, which puts each after those that it needs.
  std::map<unsigned, std::string> Definitions;
  bool Failed = false;
};

/// It is declared inside a function, or among its parameters.
bool isLocal(const clang::Decl *Subject);

/// An initializer with the value, if it is made of finite numbers alone.
std::optional<std::string> spellValue(const clang::APValue &Value);

} // namespace specc

#endif
