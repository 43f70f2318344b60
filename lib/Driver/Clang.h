// Clang as a library, on text that is already preprocessed. It prints nothing:
// the user has had the diagnostics of the original files.
#ifndef SPECC_DRIVER_CLANG_H
#define SPECC_DRIVER_CLANG_H

#include "Driver/Unit.h"
#include "Graph/Outline.h"

#include <functional>
#include <memory>

namespace clang {
class ASTContext;
class CompilerInvocation;
} // namespace clang

namespace llvm {
class LLVMContext;
class Module;
class PassBuilder;
} // namespace llvm

namespace specc {

struct SourceFile {
  std::string Name;
  llvm::StringRef Text;
};

struct CompileError {
  std::string File;
  unsigned Offset = 0;
  std::string Message;
};

/// What Clang makes of a unit's flags.
llvm::Expected<std::shared_ptr<clang::CompilerInvocation>> invocationOf(const Words &Flags);

/// Calls `Visit` on the syntax tree, unless there are errors.
std::vector<CompileError> inspect(const Unit &Source,
                                  std::function<void(clang::ASTContext &)> Visit);

llvm::Expected<FileOutline> outline(const Unit &Source, Program &Whole);

/// Unoptimized, with line tables. The first file may include the others. Null if
/// there are errors. `Visit` is as for `inspect`.
std::unique_ptr<llvm::Module> compileToIR(llvm::ArrayRef<SourceFile> Files, const Words &Flags,
                                          llvm::LLVMContext &Context,
                                          std::vector<CompileError> &Errors,
                                          std::function<void(clang::ASTContext &)> Visit = {});

/// Optimizes as Clang would, with the passes that `Extend` adds.
llvm::Expected<std::string> emitObject(llvm::Module &Code, const Words &Flags,
                                       const std::function<void(llvm::PassBuilder &)> &Extend);

} // namespace specc

#endif
