#include "Driver/Symbols.h"

#include "Driver/Toolchain.h"
#include "Effects/Library.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>

using namespace llvm;

namespace specc {
namespace {

/// Empty unless the file is an object or an archive.
StringSet<> globalSymbolsOf(const std::string &Path, bool Defined) {
  StringSet<> Names;
  auto File = expectedToOptional(object::createBinary(Path));
  if (const auto *Members = File ? dyn_cast<object::Archive>(File->getBinary()) : nullptr)
    for (const object::Archive::Symbol &Symbol : Members->symbols())
      Names.insert(Symbol.getName());
  const auto *Object = File ? dyn_cast<object::ObjectFile>(File->getBinary()) : nullptr;
  if (!Object)
    return Names;
  for (const object::SymbolRef &Symbol : Object->symbols()) {
    uint32_t Flags = expectedToOptional(Symbol.getFlags()).value_or(0);
    if ((Flags & object::SymbolRef::SF_Global) != 0 &&
        ((Flags & object::SymbolRef::SF_Undefined) == 0) == Defined)
      Names.insert(expectedToOptional(Symbol.getName()).value_or(""));
  }
  return Names;
}

Error clash(StringRef Name) {
  return createStringError("it replaces the C library's '" + Name + "'");
}

} // namespace

Error separateSymbols(Module &Code, const Words &ForeignFiles, bool OpenWorld) {
  StringSet<> Imported = globalSymbolsOf(shippedPath("runtime.o"), false);
  for (const std::string &Path : ForeignFiles)
    for (StringRef Name : globalSymbolsOf(Path, true).keys())
      if (Imported.contains(Name) || findLibraryFunction(Name))
        return clash(Name);

  // They would take the heap, or a child process, out of the runtime's sight.
  for (StringRef Name : {"brk", "sbrk", "mallopt", "malloc_trim", "clone", "_Fork"})
    if (const Function *Callee = Code.getFunction(Name); Callee && Callee->isDeclaration())
      return createStringError("it calls '" + Name + "'");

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
