#include "Analysis/Exposure.h"

#include "Analysis/Formats.h"
#include "Analysis/PointsTo.h"

#include <array>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <sys/mman.h>

using namespace llvm;

namespace specc {
namespace {

/// Through these, pointers pass to or from the C library, even if the program defines them.
constexpr auto SharedWithLibrary = std::to_array<StringRef>(
    {"main", "environ", "__environ", "_environ", "optarg", "tzname", "stdin", "stdout", "stderr",
     "program_invocation_name", "program_invocation_short_name", "error_print_progname",
     "obstack_alloc_failed_handler", "argp_program_version_hook"});

StringSet<> wordsInAssembly(const Module &Whole) {
  StringSet<> Words;
  auto Add = [&](StringRef Text) {
    auto InWord = [](char Letter) { return isAlnum(Letter) || Letter == '_' || Letter == '.'; };
    for (; !(Text = Text.drop_until(InWord)).empty(); Text = Text.drop_while(InWord))
      Words.insert(Text.take_while(InWord));
  };
  Add(Whole.getModuleInlineAsm());
  for (const Function &Code : Whole)
    for (const Instruction &Step : instructions(Code))
      if (const auto *Call = dyn_cast<CallBase>(&Step); Call && Call->isInlineAsm())
        Add(cast<InlineAsm>(Call->getCalledOperand())->getAsmString());
  return Words;
}

/// Of `mmap`.
bool mapsPrivateData(const Use &Callee) {
  const auto *Call = dyn_cast<CallBase>(Callee.getUser());
  const auto *Flags = Call && Call->isCallee(&Callee) && Call->arg_size() > 3
                          ? dyn_cast<ConstantInt>(Call->getArgOperand(3))
                          : nullptr;
  const auto *Protection = Flags ? dyn_cast<ConstantInt>(Call->getArgOperand(2)) : nullptr;
  return Protection && (Protection->getZExtValue() & PROT_EXEC) == 0 &&
         (Flags->getZExtValue() & MAP_TYPE) == MAP_PRIVATE;
}

} // namespace

std::vector<const Constant *> exposedGlobals(const Module &Whole, bool OpenWorld) {
  // Assembly at file scope can build names with macros.
  OpenWorld |= !Whole.getModuleInlineAsm().empty();
  // Writing to such a stream runs the program's code, which no footprint of the call shows.
  bool HasCallbacks = Whole.getFunction("fopencookie") != nullptr;
  StringSet<> InAssembly = wordsInAssembly(Whole);

  std::vector<const Constant *> Exposed;
  for (const GlobalValue &Each : Whole.global_values()) {
    StringRef Name = Each.getName();
    bool Public = !Each.hasLocalLinkage();
    if (const auto *Alias = dyn_cast<GlobalAlias>(&Each))
      Exposed.push_back(Alias->getAliasee());
    else if (const auto *Chosen = dyn_cast<GlobalIFunc>(&Each))
      Exposed.push_back(Chosen->getResolver());
    // Such as the list of constructors, which get the arguments of `main`.
    else if (Each.hasAppendingLinkage() || InAssembly.contains(Name) ||
             (Public && is_contained(SharedWithLibrary, Name)) ||
             (!Name.starts_with("specc_") &&
              ((Public && OpenWorld) || (HasCallbacks && isa<GlobalVariable>(Each)))))
      Exposed.push_back(&Each);
  }
  return Exposed;
}

bool makesPointers(const Module &Whole) {
  return any_of(Whole, [](const Function &Code) {
    return any_of(instructions(Code), [](const Instruction &Step) {
      const auto *Call = dyn_cast<CallBase>(&Step);
      const LibraryFunction *Callee = Call ? libraryCalleeOf(*Call) : nullptr;
      return isa<IntToPtrInst>(Step) || (Callee && mayScanAddress(*Call, *Callee));
    });
  });
}

bool mayShareMappings(const Module &Whole, bool OpenWorld) {
  return OpenWorld || !wordsInAssembly(Whole).empty() ||
         any_of(Whole.global_objects(), [](const GlobalObject &Each) {
           StringRef Name = Each.getName();
           const auto *Code = dyn_cast<Function>(&Each);
           if (!Each.isDeclarationForLinker() || Each.use_empty() || Name.starts_with("specc_") ||
               Name.starts_with("llvm."))
             return false;
           if (!belongsToCLibrary(Name) || (Code && Code->hasFnAttribute(ReplacedMark)))
             return true;
           // Code that the program writes for itself could make any system call.
           if (Name == "mmap" || Name == "mmap64")
             return !all_of(Each.uses(), mapsPrivateData);
           return is_contained({"__mmap", "shmat", "sem_open", "syscall", "dlopen", "dlmopen",
                                "dlsym", "dlvsym", "mprotect", "pkey_mprotect"},
                               Name);
         });
}

bool extendsPrintf(const Module &Whole) {
  return Whole.getFunction("register_printf_specifier") ||
         Whole.getFunction("register_printf_function");
}

} // namespace specc
