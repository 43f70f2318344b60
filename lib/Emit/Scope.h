// The file scope of printed C: how types and global values are spelt, and which of them the printed
// functions have mentioned.
//
// An integer is the signed C type that holds it, and one of an odd width is kept sign-extended.
#ifndef SPECC_EMIT_SCOPE_H
#define SPECC_EMIT_SCOPE_H

#include "Emit/Expression.h"
#include "Emit/Print.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

#include <map>

namespace specc {

class FileScope {
public:
  FileScope(const llvm::Module &Code, const Homes &Placed);

  std::string typeOf(llvm::Type *Given);
  /// For a pointer, its uses suggest what it points to.
  std::string typeOf(const llvm::Value &Given);
  /// The type that an address is best taken to point to. Null for bytes.
  llvm::Type *pointeeOf(const llvm::Value &Address) const;

  struct Signature {
    std::string Result;
    std::vector<std::string> Parameters;
    bool IsVariadic = false;

    /// As in `int f(char *frame)`. There may be fewer names than parameters.
    std::string declare(llvm::StringRef Name, llvm::ArrayRef<std::string> Names = {}) const;
  };
  /// Types that C passes as the IR passes its own.
  Signature signatureOf(llvm::FunctionType &Type, llvm::AttributeList Attributes);
  /// With typed pointers, if the function is printed.
  Signature signatureOf(const llvm::Function &Callee);

  /// A function has two names if it is printed and the user's text defines it too. Its address is
  /// always that of the text.
  std::string calleeName(const llvm::Function &Callee);
  Expression addressOf(const llvm::GlobalValue &Symbol);
  std::string nameOf(const llvm::GlobalValue &Symbol);
  /// An identifier like `Wanted` that is neither in `Locals` nor at file scope. It joins `Locals`.
  std::string freshName(llvm::StringRef Wanted, llvm::StringSet<> &Locals) const;

  /// Notes that something has no spelling in C. The first one counts.
  void refuse(const llvm::Twine &What);

  bool isPrinted(const llvm::Function &Code) const;
  const Homes &homes() const { return Placed; }

  std::string TypeDefinitions;
  llvm::SetVector<const llvm::Function *> Called;
  llvm::SetVector<const llvm::GlobalValue *> Mentioned;
  std::optional<std::string> Obstacle;

private:
  std::string define(const std::string &Stem, const std::string &Body, llvm::StringRef After = "");
  std::string passedType(llvm::Type *Given, llvm::AttributeSet Attributes);

  const llvm::DataLayout &Layout;
  const Homes &Placed;
  std::map<std::string, std::string> TypeNames;
  llvm::StringSet<> Taken;
  llvm::DenseMap<const llvm::GlobalValue *, std::string> Names;
  llvm::DenseMap<const llvm::Function *, std::string> CopyNames;
};

/// Whether C has the type as it is: a pointer, a floating-point number or an integer of whole size.
bool isPlainScalar(const llvm::Type &Given);
/// The element of an array of any rank, or the type itself.
llvm::Type *innermostElement(llvm::Type *Given);

} // namespace specc

#endif
