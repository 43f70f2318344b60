// Where a preprocessed file defines its functions and their static variables.
#ifndef SPECC_DRIVER_SOURCE_DEFINITIONS_H
#define SPECC_DRIVER_SOURCE_DEFINITIONS_H

#include "Driver/Unit.h"

namespace specc {

struct FunctionDefinition {
  std::string Name;
  Span Body;
  Words Parameters;
  bool ReturnsValue = false;
  /// Whether its body could hand the whole call to another function.
  bool CanForward = false;
};

struct LocalStatic {
  /// As Clang names it in IR: `function.variable`.
  std::string Name;
  /// The last token of its declarator.
  Span End;
};

struct Definitions {
  std::vector<FunctionDefinition> Functions;
  std::vector<LocalStatic> Statics;
  /// Those that the preprocessor put out.
  std::vector<Span> Tokens;
  /// The text that the user did not write.
  std::vector<Span> Added;
};

/// Expands the unit as every build does, and describes the result.
llvm::Expected<Definitions> expandAndDescribe(Unit &Source);

} // namespace specc

#endif
