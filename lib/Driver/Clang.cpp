#include "Driver/Clang.h"

#include "Frontend/Blocks.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

using namespace clang;

namespace specc {
namespace {

class ErrorCollector : public DiagnosticConsumer {
public:
  explicit ErrorCollector(std::vector<CompileError> &Errors) : Errors(Errors) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error)
      return;
    ++NumErrors;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    CompileError &Added = Errors.emplace_back("", 0, Message.str().str());
    if (Info.hasSourceManager() && Info.getLocation().isValid()) {
      const SourceManager &Sources = Info.getSourceManager();
      SourceLocation Where = Sources.getExpansionLoc(Info.getLocation());
      Added.File = llvm::sys::path::filename(Sources.getFilename(Where));
      Added.Offset = Sources.getFileOffset(Where);
    }
  }

private:
  std::vector<CompileError> &Errors;
};

/// A unit's text is preprocessed, and its side outputs are written, whichever way the options for
/// those came in. CMake gives a precompiled header through `-Xclang`.
void forgetFirstCompilation(CompilerInvocation &Invocation) {
  PreprocessorOptions &Preprocessing = Invocation.getPreprocessorOpts();
  Preprocessing.Macros.clear();
  Preprocessing.Includes.clear();
  Preprocessing.MacroIncludes.clear();
  Preprocessing.ImplicitPCHInclude.clear();
  Invocation.getDependencyOutputOpts() = {};
  Invocation.getDiagnosticOpts().DiagnosticSerializationFile.clear();
  Invocation.getFrontendOpts().StatsFile.clear();
  CodeGenOptions &Generation = Invocation.getCodeGenOpts();
  Generation.OptRecordFile.clear();
  Generation.StackUsageOutput.clear();
  Generation.TimePasses = false;
}

/// The files exist only in memory. Null on failure.
std::unique_ptr<CompilerInstance> configure(ArrayRef<SourceFile> Files, const Words &Flags,
                                            std::vector<CompileError> &Errors) {
  auto PathOf = [](const SourceFile &File) { return "/specc/" + File.Name; };
  // Not position-independent, so that every process has the same addresses.
  Words Command =
      concatenate({ClangPath}, Flags,
                  Words{"-c", "-undef", "-nostdinc", "-isystem", shippedPath("include"),
                        "-Wno-everything", "-ferror-limit=0", "-fno-caret-diagnostics", "-fno-pic",
                        "-fno-discard-value-names", "-x", "c", PathOf(Files.front())});
  auto Compiler = std::make_unique<CompilerInstance>();
  Compiler->createDiagnostics(new ErrorCollector(Errors));
  std::shared_ptr<CompilerInvocation> Invocation =
      createInvocation(pointersTo(Command), {&Compiler->getDiagnostics()});
  if (!Invocation)
    return nullptr;
  forgetFirstCompilation(*Invocation);
  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getCodeGenOpts().DisableFree = false;
  for (const SourceFile &File : Files)
    Invocation->getPreprocessorOpts().addRemappedFile(
        PathOf(File), llvm::MemoryBuffer::getMemBufferCopy(File.Text, PathOf(File)).release());
  Compiler->setInvocation(std::move(Invocation));
  Compiler->createDiagnostics(new ErrorCollector(Errors));
  return Compiler;
}

llvm::Error firstOf(const std::vector<CompileError> &Errors) {
  return llvm::createStringError(Errors.empty() ? "Clang failed" : Errors.front().Message);
}

struct Inspector : ASTConsumer {
  std::function<void(ASTContext &)> Inspect;

  explicit Inspector(decltype(Inspect) Inspect) : Inspect(std::move(Inspect)) {}
  void HandleTranslationUnit(ASTContext &Context) override {
    if (Inspect && !Context.getDiagnostics().hasErrorOccurred())
      Inspect(Context);
  }
};

struct InspectAction : ASTFrontendAction {
  std::function<void(ASTContext &)> Inspect;

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<Inspector>(Inspect);
  }
};

struct InspectAndEmitAction : EmitLLVMOnlyAction {
  using EmitLLVMOnlyAction::EmitLLVMOnlyAction;
  std::function<void(ASTContext &)> Inspect;

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(std::make_unique<Inspector>(Inspect));
    Both.push_back(EmitLLVMOnlyAction::CreateASTConsumer(Compiler, File));
    return std::make_unique<MultiplexConsumer>(std::move(Both));
  }
};

void initializeTarget() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
}

} // namespace

llvm::Expected<std::shared_ptr<CompilerInvocation>> invocationOf(const Words &Flags) {
  std::vector<CompileError> Errors;
  auto Compiler = configure(SourceFile{"unit.c", ""}, Flags, Errors);
  if (!Compiler)
    return firstOf(Errors);
  return Compiler->getInvocationPtr();
}

std::vector<CompileError> inspect(const Unit &Source, std::function<void(ASTContext &)> Visit) {
  std::vector<CompileError> Errors;
  InspectAction Action;
  Action.Inspect = std::move(Visit);
  auto Compiler = configure(SourceFile{"unit.c", Source.Text}, Source.Flags, Errors);
  if ((!Compiler || !Compiler->ExecuteAction(Action)) && Errors.empty())
    Errors.push_back({"", 0, "Clang failed"});
  return Errors;
}

llvm::Expected<FileOutline> outline(const Unit &Source, Program &Whole) {
  FileOutline Found;
  std::vector<CompileError> Errors =
      inspect(Source, [&](ASTContext &Context) { Found = findBlocks(Context, Whole); });
  if (!Errors.empty())
    return firstOf(Errors);
  return Found;
}

std::unique_ptr<llvm::Module> compileToIR(ArrayRef<SourceFile> Files, const Words &Flags,
                                          llvm::LLVMContext &Context,
                                          std::vector<CompileError> &Errors,
                                          std::function<void(ASTContext &)> Visit) {
  initializeTarget();
  auto Compiler = configure(Files, Flags, Errors);
  if (!Compiler)
    return nullptr;
  CodeGenOptions &Generation = Compiler->getCodeGenOpts();
  Generation.DisableLLVMPasses = true;
  // Statistics and reports name lines. The folder is left out, so that builds stay reproducible.
  if (Generation.getDebugInfo() <= llvm::codegenoptions::LocTrackingOnly) {
    Generation.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
    Generation.DwarfVersion = 4;
    Generation.DebugCompilationDir = ".";
  }
  InspectAndEmitAction Action(&Context);
  Action.Inspect = std::move(Visit);
  return Compiler->ExecuteAction(Action) ? Action.takeModule() : nullptr;
}

llvm::Expected<std::string> emitObject(llvm::Module &Code, const Words &Flags,
                                       const std::function<void(llvm::PassBuilder &)> &Extend) {
  std::vector<CompileError> Errors;
  auto Compiler = configure(SourceFile{"unit.c", ""}, Flags, Errors);
  if (!Compiler)
    return firstOf(Errors);
  SmallString<0> Object;
  auto Output = std::make_unique<llvm::raw_svector_ostream>(Object);

  CodeGenOptions &Generation = Compiler->getCodeGenOpts();
  if (Extend) {
    Generation.PassBuilderCallbacks.push_back(Extend);
    // At -O0 the user's functions are marked to be left alone, and tasks are not.
    if (Generation.OptimizationLevel == 0)
      Generation.OptimizationLevel = 2;
  }
  bool Failed = false;
  // A task reloads more than its original. A choice between reloaded values must not become a
  // branch.
  llvm::cl::getRegisteredOptions()["x86-cmov-converter-force-mem-operand"]->addOccurrence(0, "",
                                                                                          "0");
  Code.getContext().setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *Info, void *Flag) {
        *static_cast<bool *>(Flag) |= Info->getSeverity() == llvm::DS_Error;
      },
      &Failed);
  EmitBackendOutput(Compiler->getDiagnostics(), Compiler->getHeaderSearchOpts(), Generation,
                    Compiler->getTargetOpts(), Compiler->getLangOpts(), Code.getDataLayoutStr(),
                    &Code, Backend_EmitObj, llvm::vfs::getRealFileSystem(), std::move(Output));
  Code.getContext().setDiagnosticHandlerCallBack(nullptr);
  if (Failed || !Errors.empty())
    return firstOf(Errors);
  return std::string(Object);
}

} // namespace specc
