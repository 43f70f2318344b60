#include "Driver/Symbols.h"

#include "Driver/Toolchain.h"
#include "Effects/Library.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Object/ObjectFile.h>

using namespace llvm;

namespace specc {
namespace {

Error clash(StringRef Name) {
  return make_error<Limitation>("it replaces the C library's '" + Name + "'");
}

} // namespace

StringSet<> globalSymbolsOf(const object::Binary &File, bool Defined) {
  StringSet<> Names;
  const auto *Object = dyn_cast<object::ELFObjectFileBase>(&File);
  if (!Object)
    return Names;
  for (const object::ELFSymbolRef &Symbol :
       Object->isRelocatableObject() ? Object->symbols() : Object->getDynamicSymbolIterators()) {
    uint32_t Flags = expectedToOptional(Symbol.getFlags()).value_or(0);
    if ((Flags & object::SymbolRef::SF_Global) != 0 &&
        ((Flags & object::SymbolRef::SF_Undefined) == 0) == Defined)
      Names.insert(expectedToOptional(Symbol.getName()).value_or(""));
  }
  return Names;
}

bool isOpenWorld(const Module &Code, const Linkage &Given, const Options &Command) {
  const Function *Main = Code.getFunction("main");
  auto Calls = [&](StringRef Name) {
    return Code.getFunction(Name) || Given.ForeignNames.contains(Name);
  };
  bool LoadsCode = Given.UsesSharedLibraries || Calls("dlopen") || Calls("dlsym");
  return Given.Opaque || !Main || Main->isDeclaration() || Command.SteersLinker ||
         (Command.ExportsNames && LoadsCode) ||
         any_of(Code.global_values(), [&](const GlobalValue &Each) {
           return !Each.isDeclarationForLinker() && !Each.hasLocalLinkage() && &Each != Main &&
                  Given.ForeignNames.contains(Each.getName());
         });
}

Error separateSymbols(Module &Code, const Linkage &Given, bool OpenWorld) {
  auto Runtime = object::createBinary(shippedPath("runtime.o"));
  if (!Runtime)
    return createFileError(shippedPath("runtime.o"), Runtime.takeError());
  StringSet<> Imported = globalSymbolsOf(*Runtime->getBinary(), false);
  for (StringRef Name : Given.ForeignDefinitions.keys())
    if (!Name.starts_with("specc_") && (Imported.contains(Name) || findLibraryFunction(Name)))
      return clash(Name);

  // They would take the heap, or a child process, out of the runtime's sight.
  for (StringRef Name : {"brk", "sbrk", "mallopt", "malloc_trim", "clone", "_Fork"})
    if (const Function *Callee = Code.getFunction(Name); Callee && Callee->isDeclaration())
      return make_error<Limitation>("it calls '" + Name + "'");

  for (GlobalValue &Each : Code.global_values()) {
    if (Each.isDeclarationForLinker() || Each.hasLocalLinkage() || Each.getName() == "main" ||
        Each.getName().starts_with("specc_"))
      continue;
    if (Imported.contains(Each.getName())) {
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

} // namespace specc
