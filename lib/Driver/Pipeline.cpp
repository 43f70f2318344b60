#include "Driver/Pipeline.h"

#include "Analysis/BlockSets.h"
#include "Driver/Backends.h"
#include "Driver/Boundaries.h"
#include "Driver/Clang.h"
#include "Driver/Expansion.h"
#include "Driver/Merging.h"
#include "Driver/Symbols.h"
#include "Driver/Tasks.h"
#include "IR/Step.h"
#include "Lower/Lower.h"
#include "Rewrite/Tables.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Scalar/LowerConstantIntrinsics.h>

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

  std::string Text = generateTables(Result.Whole, SlavePath.string(), xxh3_64bits(Identity));
  ModuleOrError Tables = compileAsItIs({"specc.tables.c", Text}, {}, Context);
  Expected<std::string> Object = Tables ? emitObject(**Tables, {}, nullptr) : Tables.takeError();
  Result.Objects.push_back(Path);
  return Object ? writeFile(Path, *Object) : Object.takeError();
}

/// The steps from units to an optimized module.
struct Build {
  ArrayRef<Unit> Units;
  const Linkage &Given;
  const Options &Command;
  Program &Whole;
  /// Never freed, which would take long.
  LLVMContext &Context = *new LLVMContext;
  std::unique_ptr<Module> Code;
  Words Flags;
  bool OpenWorld = false;

  Build(ArrayRef<Unit> Units, const Linkage &Given, const Options &Command, Program &Whole)
      : Units(Units), Given(Given), Command(Command), Whole(Whole) {
    BuryPointer(&Context);
    Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
    Whole.Verifies = Command.Verifies;
    Whole.ChecksEachStep = Command.ChecksItself;
  }

  Error merge(Onlooker *Watching) {
    auto Compile = [&](const Unit &Source) {
      FileOutline Outline;
      ModuleOrError Made = compileWithTasks(Source, Context, Whole, Outline);
      if (Made && Watching)
        Watching->compiled(&Source - Units.data(), std::move(Outline), **Made);
      return Made;
    };
    if (Error Problem = compileAndMerge(Units, Command, Compile).moveInto(Code))
      return Problem;
    OpenWorld = isOpenWorld(*Code, Given);
    if (Error Problem = separateSymbols(*Code, Given, OpenWorld))
      return Problem;
    return sharedFlagsOf(Units).moveInto(Flags);
  }

  /// Returns the object. `Extend` adds its passes after specc's own.
  Expected<std::string> optimize(function_ref<void(PassBuilder &)> Extend) {
    return emitObject(*Code, Flags, [&](PassBuilder &Builder) {
      addMarkingPasses(Builder, Given);
      addPassesBeforeLowering(Builder);
      addLoweringPasses(Builder, Whole, OpenWorld, Command.Effort);
      addPassesAfterLowering(Builder);
      Extend(Builder);
    });
  }
};

/// Leaves the rest of the pipeline nothing to do.
void clear(Module &Code, FunctionAnalysisManager &Analyses) {
  Analyses.clear();
  Code.setModuleInlineAsm("");
  Code.dropAllReferences();
  for (GlobalValue &Each : make_early_inc_range(Code.global_values())) {
    Each.removeDeadConstantUsers();
    Each.replaceAllUsesWith(PoisonValue::get(Each.getType()));
    Each.eraseFromParent();
  }
  StripDebugInfo(Code);
}

} // namespace

Error deriveOnly(ArrayRef<Unit> Units, const Linkage &Given, const Options &Command,
                 Onlooker &Watching) {
  Program Whole;
  Build Steps(Units, Given, Command, Whole);
  if (Error Problem = Steps.merge(&Watching))
    return Problem;
  Watching.merged(*Steps.Code);
  auto Extend = [&](PassBuilder &Builder) {
    Builder.registerPipelineEarlySimplificationEPCallback(
        [&](ModulePassManager &Passes, OptimizationLevel) {
          Passes.addPass(Step([&](Module &Code, FunctionAnalysisManager &) {
            if (&Code == Steps.Code.get()) // And not the rehearsal's copy.
              Watching.staged(Code);
          }));
        });
    Builder.registerOptimizerEarlyEPCallback([&](ModulePassManager &Passes, OptimizationLevel) {
      Passes.addPass(createModuleToFunctionPassAdaptor(LowerConstantIntrinsicsPass()));
      Passes.addPass(Step([&](Module &Code, FunctionAnalysisManager &Analyses) {
        Watching.lowered(Code, Whole);
        clear(Code, Analyses);
      }));
    });
  };
  return Steps.optimize(Extend).takeError();
}

Expected<Translation> translate(const Linkage &Given, const Options &Command,
                                const ScratchFolder &Scratch) {
  std::vector<Unit> Units;
  for (const Unit &Source : Given.Units)
    if (Error Problem = expand(Source).moveInto(Units.emplace_back()))
      return Problem;

  Translation Result;
  Build Steps(Units, Given, Command, Result.Whole);
  if (Error Problem = Steps.merge(nullptr))
    return Problem;
  Backends Processes;
  Expected<std::string> Object =
      Steps.optimize([&](PassBuilder &Builder) { Processes.addPasses(Builder); });
  LLVMContext &Context = Steps.Context;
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
  Result.Graph =
      connectBlocks(Result.Whole, findAccessSets(**Original, Result.Whole, Steps.OpenWorld));
  return Result;
}

} // namespace specc
