#include "Driver/Pipeline.h"

#include "Analysis/BlockSets.h"
#include "Driver/Backends.h"
#include "Driver/Boundaries.h"
#include "Driver/Clang.h"
#include "Driver/Expansion.h"
#include "Driver/Merging.h"
#include "Driver/Symbols.h"
#include "Driver/Tasks.h"
#include "Lower/Lower.h"
#include "Rewrite/Tables.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

using namespace llvm;

namespace specc {
namespace {

using ModuleOrError = Expected<std::unique_ptr<Module>>;

ModuleOrError compileAsItIs(const SourceFile &File, const Words &Flags, LLVMContext &Context) {
  std::vector<CompileError> Errors;
  if (auto Code = compileToIR(File, Flags, Context, Errors))
    return Code;
  return createStringError(Errors.empty() ? "Clang failed" : Errors.front().Message);
}

/// A compilation database may hold several programs, each with its own `main`.
void renameDuplicates(Module &Added, const Module &Merged, size_t Number) {
  for (GlobalValue &Each : Added.global_values())
    if (const GlobalValue *Known = Merged.getNamedValue(Each.getName());
        Known && !Known->isDeclaration() && Known->hasExternalLinkage() && !Each.isDeclaration() &&
        Each.hasExternalLinkage())
      Each.setName(Each.getName().str() + "." + std::to_string(Number));
}

ModuleOrError compileAndMerge(ArrayRef<Unit> Units, const Options &Command,
                              function_ref<ModuleOrError(const Unit &)> Compile) {
  std::unique_ptr<Module> Merged;
  for (const Unit &Source : Units) {
    ModuleOrError Code = Compile(Source);
    if (!Code)
      return Code;
    if (Units.size() > 1)
      markBoundary(**Code);
    if (Merged && Command.Wanted == Action::Study)
      renameDuplicates(**Code, *Merged, &Source - Units.data());
    if (!Merged)
      Merged = std::move(*Code);
    else if (Linker::linkModules(*Merged, std::move(*Code)))
      return createStringError("its files cannot be merged");
  }
  joinConstants(*Merged, true);
  return Merged;
}

Error emitTables(ArrayRef<Unit> Units, const Options &Command, const std::string &Path,
                 LLVMContext &Context, Translation &Result) {
  namespace fs = std::filesystem;
  std::error_code Ignored;
  fs::path SlavePath = fs::proximate(fs::absolute(Command.Slave, Ignored),
                                     fs::absolute(Command.Master, Ignored).parent_path(), Ignored);
  std::string Identity;
  for (const Unit &Source : Units)
    Identity += std::to_string(xxh3_64bits(Source.Text)) + join(Source.Flags, " ");
  for (const std::string &Object : concatenate(Result.Objects, Words{shippedPath("runtime.o")}))
    Identity += expectedToOptional(readFile(Object)).value_or("");

  auto &[Name, Text] = Result.Sources.emplace_back(
      "specc.tables.c", generateTables(Result.Whole, SlavePath.string(), xxh3_64bits(Identity)));
  ModuleOrError Tables = compileAsItIs({Name, Text}, {}, Context);
  Expected<std::string> Object = Tables ? emitObject(**Tables, {}, nullptr) : Tables.takeError();
  Result.Objects.push_back(Path);
  return Object ? writeFile(Path, *Object) : Object.takeError();
}

} // namespace

Expected<Translation> translate(const Linkage &Given, const Options &Command,
                                const ScratchFolder &Scratch) {
  std::vector<Unit> Units;
  for (const Unit &Source : Given.Units)
    if (Error Problem = expandPragmas(Source).moveInto(Units.emplace_back()))
      return Problem;

  // Never freed, which would take long.
  LLVMContext &Context = *new LLVMContext;
  BuryPointer(&Context);
  Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  Translation Result;
  Result.Whole.Verifies = Command.Verifies;
  Result.Whole.ChecksEachStep = Command.ChecksItself;

  ModuleOrError Code = compileAndMerge(Units, Command, [&](const Unit &Source) {
    return compileWithTasks(Source, Context, Result);
  });
  if (!Code)
    return Code.takeError();
  bool OpenWorld = isOpenWorld(**Code, Given);
  if (Error Problem = separateSymbols(**Code, Given, OpenWorld))
    return Problem;

  Expected<Words> Flags = sharedFlagsOf(Units);
  if (!Flags)
    return Flags.takeError();
  Backends Processes;
  Expected<std::string> Object = emitObject(**Code, *Flags, [&](PassBuilder &Builder) {
    addMarkingPasses(Builder, Given);
    addPassesBeforeLowering(Builder);
    addLoweringPasses(Builder, Result.Whole, OpenWorld, Command.Effort);
    addPassesAfterLowering(Builder);
    Processes.addPasses(Builder);
  });
  if (Error Problem = Processes.join(std::move(Object), Scratch).moveInto(Result.Objects))
    return Problem;
  if (Error Problem = emitTables(Units, Command, Scratch.path("tables.o"), Context, Result))
    return Problem;

  if (Command.GraphFile.empty())
    return Result;
  ModuleOrError Original = compileAndMerge(Units, Command, [&](const Unit &Source) {
    return compileAsItIs({"unit.c", Source.Text}, concatenate(Source.Flags, Words{"-O0", "-g"}),
                         Context);
  });
  if (!Original)
    return Original.takeError();
  joinConstants(**Original, false);
  Result.Graph = connectBlocks(Result.Whole, findAccessSets(**Original, Result.Whole, OpenWorld));
  return Result;
}

} // namespace specc
