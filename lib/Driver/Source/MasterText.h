// Edits the user's own C file. Places are given in the preprocessed text, and one that lies inside
// a macro call or in a header cannot be edited.
#ifndef SPECC_DRIVER_SOURCE_MASTERTEXT_H
#define SPECC_DRIVER_SOURCE_MASTERTEXT_H

#include "Driver/Source/Definitions.h"

namespace specc {

class MasterText {
public:
  MasterText(const Originals &Written, const Definitions &Found) : Written(Written), Found(Found) {}

  /// False if the loop cannot have a hook here. `Finishes`: it has a way out besides jumps.
  bool addHook(const FileOutline &File, const LoopOutline &Loop, const Program &Whole,
               bool Finishes);

  bool canForward(const FunctionDefinition &Function) const;
  /// Makes the function hand each call to `Symbol`.
  void forward(const FunctionDefinition &Function, const std::string &Symbol);

  /// Gives other files a static variable of a function as `Symbol`. False if it cannot.
  bool share(const LocalStatic &Variable, const std::string &Symbol);
  /// The same for a static function or variable of the file.
  void share(const std::string &Name, bool IsThreadLocal, const std::string &Symbol);

  std::string text() const;

private:
  struct Edit {
    Span Replaced;
    std::string Text;
    /// Of edits at one offset, the lowest comes first.
    long Order = 0;
  };

  /// Where the user's file has just these tokens.
  std::optional<Span> placeOf(Span Part) const;
  std::optional<std::string> spell(Span Part) const;
  std::string onLinesOfItsOwn(llvm::StringRef Text, unsigned Offset) const;

  const Originals &Written;
  const Definitions &Found;
  std::vector<Edit> Edits;
  std::string Epilogue;
};

} // namespace specc

#endif
