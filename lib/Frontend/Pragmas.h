// Turns each `#pragma specc` into C that calls the markers of abi.h, so that the
// later steps see ordinary code. No edit adds a line, and the pragma's own line is free.
#ifndef SPECC_FRONTEND_PRAGMAS_H
#define SPECC_FRONTEND_PRAGMAS_H

#include "Graph/Outline.h"

#include <llvm/ADT/StringRef.h>

namespace clang {
class ASTContext;
} // namespace clang

namespace specc {

struct Pragma {
  struct Insertion {
    unsigned Offset = 0;
    std::string Text;
  };

  Location Where;
  std::vector<Insertion> Insertions;
  /// If not empty, the pragma is ignored for this reason.
  std::string Problem;
};

/// What follows `#pragma specc` on the line, if it is such a line.
std::optional<llvm::StringRef> pragmaIn(llvm::StringRef Line);

std::vector<Pragma> findPragmas(clang::ASTContext &Context);

} // namespace specc

#endif
