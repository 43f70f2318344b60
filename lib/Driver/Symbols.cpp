#include "Driver/Symbols.h"

#include "Analysis/Library.h"
#include "IR/Step.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef ReadersOfExports[] = {
    "dlopen", "dlmopen", "dlsym", "dlvsym", "dladdr", "backtrace_symbols", "backtrace_symbols_fd"};

Error clash(StringRef Name) {
  return make_error<Limitation>("it replaces the C library's '" + Name + "'");
}

/// The functions that the code generator may call where the module shows no call to mark.
Words impliedCallees(const Module &Code) {
  Words Names{"memcpy", "memmove", "memset"};
  auto AddFamily = [&](StringRef Stem) {
    for (const char *Suffix : {"", "f", "l"})
      Names.push_back((Stem + Suffix).str());
  };
  for (const Function &Each : Code) {
    if (StringRef Name = Each.getName(); Name.consume_front("llvm.")) {
      Name.consume_front("experimental.constrained.");
      StringRef Stem = Name.split('.').first;
      AddFamily(StringSwitch<StringRef>(Stem)
                    .Case("minnum", "fmin")
                    .Case("maxnum", "fmax")
                    .Case("frem", "fmod")
                    .Default(Stem));
    }
    if (any_of(instructions(Each),
               [](const Instruction &Step) { return Step.getOpcode() == Instruction::FRem; }))
      AddFamily("fmod");
  }
  return Names;
}

} // namespace

bool isOpenWorld(const Module &Code, const Linkage &Given) {
  const Function *Main = Code.getFunction("main");
  auto Calls = [&](StringRef Name) {
    return Code.getFunction(Name) || Given.ForeignNames.contains(Name);
  };
  bool ExportsAreRead = Given.UsesSharedLibraries || any_of(ReadersOfExports, Calls);
  return Given.Opaque || !Main || Main->isDeclaration() ||
         any_of(Code.global_values(), [&](const GlobalValue &Each) {
           return !Each.isDeclarationForLinker() && !Each.hasLocalLinkage() && &Each != Main &&
                  (Given.ForeignNames.contains(Each.getName()) ||
                   (ExportsAreRead && Given.Exported.contains(Each.getName())));
         });
}

Error separateSymbols(Module &Code, const Linkage &Given, bool OpenWorld) {
  if (!Given.Replaced.empty())
    for (const std::string &Name : impliedCallees(Code))
      if (Given.Replaced.contains(Name))
        return clash(Name);

  // They would take a child process out of the runtime's sight.
  for (StringRef Name : {"clone", "_Fork"})
    if (const Function *Callee = Code.getFunction(Name);
        (Callee && Callee->isDeclaration()) || Code.getFunction(("__real_" + Name).str()))
      return make_error<Limitation>("it calls '" + Name + "'");

  for (GlobalValue &Each : Code.global_values()) {
    if (Each.isDeclarationForLinker() || Each.hasLocalLinkage() || Each.getName() == "main" ||
        Each.getName().starts_with("specc_"))
      continue;
    if (Given.RuntimeImports.contains(Each.getName())) {
      // The library itself would call these, or other files might.
      if (OpenWorld || is_contained({"malloc", "calloc", "realloc", "free"}, Each.getName()))
        return clash(Each.getName());
      Each.setLinkage(GlobalValue::InternalLinkage);
    } else if (!OpenWorld && isa<Function>(Each)) {
      Each.setVisibility(GlobalValue::HiddenVisibility); // From MPI's library.
    }
  }
  return Error::success();
}

void addMarkingPasses(PassBuilder &Builder, const Linkage &Given) {
  if (Given.Replaced.empty())
    return;
  auto AddPass = [&Given](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(Step([&Given](Module &Code, FunctionAnalysisManager &) {
      for (StringRef Name : Given.Replaced.keys())
        if (Function *Callee = Code.getFunction(Name))
          Callee->addFnAttr(ReplacedMark);
    }));
  };
  Builder.registerPipelineStartEPCallback(AddPass);
  Builder.registerOptimizerEarlyEPCallback(AddPass);
}

} // namespace specc
