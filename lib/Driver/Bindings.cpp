#include "Driver/Bindings.h"

#include "Driver/Clang.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Endian.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef TableSection = ".specc.bindings";
constexpr size_t EntrySize = 8;

Error writeTable(const Words &Names, const std::string &Path) {
  LLVMContext Context;
  std::vector<CompileError> Errors;
  std::unique_ptr<Module> Code = compileToIR(SourceFile{"bindings.c", ""}, {}, Context, Errors);
  if (!Code)
    return createStringError("Clang failed");
  std::vector<Constant *> Entries;
  for (const std::string &Name : Names) {
    auto *Symbol =
        cast<Function>(Code->getOrInsertFunction(Name, Type::getVoidTy(Context)).getCallee());
    Symbol->setLinkage(GlobalValue::ExternalWeakLinkage);
    Entries.push_back(Symbol);
  }
  auto *Layout = ArrayType::get(PointerType::getUnqual(Context), Entries.size());
  auto *Table = new GlobalVariable(*Code, Layout, false, GlobalValue::InternalLinkage,
                                   ConstantArray::get(Layout, Entries), "table");
  Table->setSection(TableSection);
  appendToUsed(*Code, Table); // Against --gc-sections.
  Expected<std::string> Object = emitObject(*Code, {}, nullptr);
  return Object ? writeFile(Path, *Object) : Object.takeError();
}

/// The addresses that stand for imported functions: table entries that the loader fills in, and
/// the stubs of a program that is not position-independent. An entry that the loader only moves has
/// an empty name.
DenseMap<uint64_t, StringRef> importsOf(const object::ELFObjectFileBase &Program) {
  DenseMap<uint64_t, StringRef> Imports;
  auto NameIfImported = [](const object::SymbolRef &Symbol) {
    uint32_t Flags = expectedToOptional(Symbol.getFlags()).value_or(0);
    return (Flags & object::SymbolRef::SF_Undefined) != 0
               ? expectedToOptional(Symbol.getName()).value_or("")
               : "";
  };
  for (object::ELFSectionRef Section : Program.sections())
    if (Section.getType() == ELF::SHT_RELA && (Section.getFlags() & ELF::SHF_ALLOC) != 0)
      for (const object::RelocationRef &Each : Section.relocations())
        Imports[Each.getOffset()] =
            Each.getSymbol() == Program.symbol_end() ? "" : NameIfImported(*Each.getSymbol());
  for (const object::ELFSymbolRef &Symbol : Program.getDynamicSymbolIterators())
    if (const auto *Raw = expectedToOptional(cast<object::ELF64LEObjectFile>(Program).getSymbol(
                                                 Symbol.getRawDataRefImpl()))
                              .value_or(nullptr);
        Raw && Raw->isUndefined() && Raw->st_value != 0)
      Imports[Raw->st_value] = NameIfImported(Symbol);
  return Imports;
}

/// For each name, whether its entry leads somewhere else than to an import of that name.
Expected<std::vector<bool>> readTable(const Words &Names, const std::string &Path) {
  auto File = object::ObjectFile::createObjectFile(Path);
  if (!File)
    return createFileError(Path, File.takeError());
  const auto &Program = *cast<object::ELFObjectFileBase>(File->getBinary());
  auto Table = find_if(Program.sections(), [](const object::SectionRef &Section) {
    return expectedToOptional(Section.getName()) == TableSection;
  });
  StringRef Entries =
      Table == Program.section_end() ? "" : expectedToOptional(Table->getContents()).value_or("");
  if (Entries.size() != Names.size() * EntrySize)
    return make_error<Limitation>("its linker script hides what names are bound to");

  DenseMap<uint64_t, StringRef> Imports = importsOf(Program);
  std::vector<bool> Elsewhere;
  for (const auto &[Index, Name] : enumerate(Names)) {
    uint64_t Value = support::endian::read64le(Entries.data() + Index * EntrySize);
    auto Import = Imports.find(Table->getAddress() + Index * EntrySize);
    if (Import == Imports.end())
      Import = Imports.find(Value);
    Elsewhere.push_back(Import == Imports.end() ? Value != 0 : Import->second != Name);
  }
  return Elsewhere;
}

} // namespace

Expected<Bindings> askLinker(LinkCommand Link, const StringSet<> &Names,
                             const StringSet<> &Functions, const ScratchFolder &Scratch) {
  // `__real_NAME` leads somewhere only if NAME is wrapped.
  constexpr StringRef Real = "__real_";
  Words Asked;
  for (StringRef Name : Names.keys())
    Asked.push_back((Real + Name).str());
  for (StringRef Name : Functions.keys())
    Asked.push_back(Name.str());

  std::string Object = Scratch.path("bindings.o");
  std::string Output = Scratch.path("bound");
  if (Error Problem = writeTable(Asked, Object))
    return Problem;
  Link.addBeforeSystemLibraries({Object});
  if (Error Problem = Link.probe(Output, {}, Scratch).takeError())
    return Problem;
  Expected<std::vector<bool>> Elsewhere = readTable(Asked, Output);
  if (!Elsewhere)
    return Elsewhere.takeError();

  Bindings Found;
  for (const auto &[Index, Name] : enumerate(Asked))
    if ((*Elsewhere)[Index] && Index < Names.size())
      Found.Wrapped.insert(Name.substr(Real.size()));
    else if ((*Elsewhere)[Index])
      Found.Diverted.insert(Name);
  return Found;
}

} // namespace specc
