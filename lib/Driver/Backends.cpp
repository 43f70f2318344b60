#include "Driver/Backends.h"

#include "Driver/Toolchain.h"
#include "IR/Step.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Threading.h>

#include <llvm/Support/CrashRecoveryContext.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace specc {
namespace {

constexpr unsigned MostProcesses = 8;
/// In instructions. Less is not worth a process.
constexpr unsigned SmallestShare = 1500;

bool holdsAssembly(const Function &Code) {
  return any_of(instructions(Code), [](const Instruction &Step) {
    return isa<CallBase>(Step) && cast<CallBase>(Step).isInlineAsm();
  });
}

/// Assembly may tie functions by name, and a table of labels must lie with its function.
bool canMove(const Function &Code, bool UsesAssembly) {
  StringRef Name = Code.getName();
  bool IsDerived = Name.contains(".body") || Name.contains(".unhooked") ||
                   (Name.starts_with("specc_") && !Name.starts_with("specc_native") &&
                    !Name.starts_with("specc_stage"));
  return IsDerived ||
         (!UsesAssembly && !Code.hasSection() && !Code.hasComdat() && Code.hasExactDefinition() &&
          none_of(Code, std::mem_fn(&BasicBlock::hasAddressTaken)));
}

unsigned costOf(const Function *Code) {
  constexpr unsigned OptimizersShare = 4;
  return Code->getInstructionCount() / (Code->hasOptNone() ? OptimizersShare : 1);
}

std::string objectPath(const ScratchFolder &Scratch, unsigned Process) {
  return Scratch.path(Twine(Process) + ".specc-program.o");
}

} // namespace

unsigned Backends::assign(Module &Code) {
  unsigned Count = std::min({MostProcesses, hardware_concurrency().compute_thread_count(),
                             Code.getInstructionCount() / SmallestShare});
  if (Count < 2 || !Code.alias_empty() || !Code.ifunc_empty())
    return 1;
  bool UsesAssembly = !Code.getModuleInlineAsm().empty() || any_of(Code, holdsAssembly);
  std::vector<unsigned> Loads(Count);
  std::vector<Function *> Movable;
  for (GlobalObject &Each : Code.global_objects()) {
    auto *Body = dyn_cast<Function>(&Each);
    if (Each.isDeclarationForLinker())
      continue;
    if (Body && canMove(*Body, UsesAssembly)) {
      Movable.push_back(Body);
      continue;
    }
    Definitions.push_back({&Each, Each.getName().str(), 0});
    Loads[0] += Body ? costOf(Body) : 0;
  }
  std::ranges::stable_sort(Movable, std::greater(), costOf);
  for (Function *Each : Movable) {
    auto Lightest = std::ranges::min_element(Loads);
    *Lightest += costOf(Each);
    Definitions.push_back({Each, Each->getName().str(), unsigned(Lightest - Loads.begin())});
  }
  return Count;
}

void Backends::fork(Module &Code) {
  for (unsigned Process = 1, Count = assign(Code); Process < Count && Self == 0; ++Process) {
    Children.push_back(::fork());
    Self = Children.back() == 0 ? Process : 0;
    if (Self != 0) // A crash must end this process, and not go on to a sequential build.
      CrashRecoveryContext::Disable();
  }
  for (const auto &[Symbol, Name, Owner] : Definitions)
    if (auto *Body = dyn_cast<Function>(Symbol); Body && Owner != Self)
      Body->addFnAttr(Attribute::OptimizeNone);
}

/// A local symbol is known to the other objects by a name with its number.
void Backends::keepOwn(Module &Code) const {
  if (Self != 0)
    Code.setModuleInlineAsm("");
  for (const auto &[Number, Each] : enumerate(Definitions)) {
    auto *Symbol = cast_or_null<GlobalObject>(Each.Symbol);
    if (!Symbol)
      continue;
    std::string Name = Each.Name + ".specc" + std::to_string(Number);
    bool IsLocal = Symbol->hasLocalLinkage();
    if (Each.Owner == Self) {
      if (IsLocal)
        GlobalAlias::create(GlobalValue::ExternalLinkage, Name, Symbol)
            ->setVisibility(GlobalValue::HiddenVisibility);
      continue;
    }
    if (Symbol->hasAppendingLinkage()) {
      Symbol->eraseFromParent();
      continue;
    }
    if (auto *Body = dyn_cast<Function>(Symbol))
      Body->deleteBody();
    else
      cast<GlobalVariable>(Symbol)->setInitializer(nullptr);
    Symbol->clearMetadata();
    Symbol->setComdat(nullptr);
    Symbol->setLinkage(GlobalValue::ExternalLinkage);
    if (IsLocal)
      Symbol->setName(Name);
  }
}

void Backends::addPasses(PassBuilder &Builder) {
  Builder.registerOptimizerEarlyEPCallback([this](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(Step([this](Module &Code, FunctionAnalysisManager &) { fork(Code); }));
    Passes.addPass(RequireAnalysisPass<GlobalsAA, Module>());
  });
  Builder.registerOptimizerLastEPCallback([this](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(Step([this](Module &Code, FunctionAnalysisManager &) { keepOwn(Code); }));
  });
}

Expected<Words> Backends::join(Expected<std::string> Object, const ScratchFolder &Scratch) {
  Error Problem = Object ? writeFile(objectPath(Scratch, Self), *Object) : Object.takeError();
  if (Self != 0)
    _exit(Problem ? 1 : 0);
  Words Paths{objectPath(Scratch, 0)};
  for (pid_t Child : Children) {
    Paths.push_back(objectPath(Scratch, Paths.size()));
    if (int Status = 0; Child < 0 || waitpid(Child, &Status, 0) != Child || Status != 0)
      Problem =
          joinErrors(std::move(Problem), createStringError("a process of the compiler failed"));
  }
  if (Problem)
    return Problem;
  return Paths;
}

} // namespace specc
