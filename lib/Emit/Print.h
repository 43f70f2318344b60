// Prints functions of LLVM IR as C for GCC and Clang, with all that they call and mention.
//
// The C does what the IR does and leaves the compiler no choice: effects are separate statements,
// and each rounding is spelt out. It must be compiled with -fwrapv, -fno-strict-aliasing and
// -ffp-contract=off, after folder/printed.h.
//
// It cannot print a processor's own intrinsics, computed goto, `asm goto`, exceptions, other
// calling conventions, half precision, or integers beyond 128 bits.
#ifndef SPECC_EMIT_PRINT_H
#define SPECC_EMIT_PRINT_H

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Function;
class GlobalValue;
class Module;
} // namespace llvm

namespace specc {

/// What the printed code shares with other files.
struct Homes {
  /// The symbol by which another file defines the value. Nothing if it is to be defined here.
  std::function<std::optional<std::string>(const llvm::GlobalValue &)> SymbolOf;
  /// Whether calls must go to that other definition, and not to a printed copy.
  std::function<bool(const llvm::Function &)> IsCalledThere;
  /// The printed functions that other files call, and by which symbols.
  llvm::DenseMap<const llvm::Function *, std::string> Exported{};
};

struct PrintedCode {
  /// Types, prototypes and variables.
  std::string Declarations;
  std::vector<std::pair<const llvm::Function *, std::string>> Functions;
  /// The variables that it uses, and the functions whose addresses it takes or that it leaves to
  /// other files.
  std::vector<const llvm::GlobalValue *> Mentioned;
};

llvm::Expected<PrintedCode> printAsC(llvm::ArrayRef<const llvm::Function *> Roots,
                                     const Homes &Placed);

/// For each function that has one, the first thing in it that cannot be printed.
llvm::DenseMap<const llvm::Function *, std::string> findUnprintable(const llvm::Module &Code);

} // namespace specc

#endif
