// What a user can do about each obstacle that the compiler or the runtime names.
#ifndef SPECC_EXPLAIN_REMEDIES_H
#define SPECC_EXPLAIN_REMEDIES_H

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace specc {

struct Remedy {
  /// Empty if no change to this block is likely to help.
  std::string Change;
  /// The obstacle is spelt as one of these in the source.
  std::vector<std::string> Words;
};

/// In quotes, unless it is no name of the source but a phrase such as "unknown memory".
std::string quoteName(llvm::StringRef Variable);

/// For a block that the compiler refused. `Reason` is its name in docs/formats.md.
Remedy remedyForRefusal(llvm::StringRef Reason, llvm::StringRef Detail);

/// For what ends a task, such as "calls fsync".
Remedy remedyForEnding(llvm::StringRef Ending);

/// For a variable through which iterations depend on each other.
Remedy remedyForDependence(llvm::StringRef Variable);

} // namespace specc

#endif
