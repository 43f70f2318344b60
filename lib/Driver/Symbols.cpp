#include "Driver/Symbols.h"

#include "Driver/Toolchain.h"
#include "Effects/Library.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>

using namespace llvm;

namespace specc {
namespace {

/// Empty unless the file is an object.
StringSet<> globalSymbolsOf(const std::string &Path, bool Defined) {
  StringSet<> Names;
  auto File = expectedToOptional(object::ObjectFile::createObjectFile(Path));
  if (!File)
    return Names;
  for (const object::SymbolRef &Symbol : File->getBinary()->symbols()) {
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
