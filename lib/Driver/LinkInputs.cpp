#include "Driver/LinkInputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <map>

using namespace llvm;
using object::ELFObjectFileBase;

namespace specc {
namespace {

/// A line of the linker's trace.
struct Taken {
  StringRef Path;
  StringRef Member;

  bool operator==(const Taken &) const = default;
};

/// GNU ld writes "(library)member", and other linkers "library(member)".
std::vector<Taken> parseTrace(StringRef Trace) {
  std::vector<Taken> Lines;
  for (StringRef Line : split(Trace, '\n')) {
    auto [Path, Member] = sys::fs::exists(Line)     ? std::pair(Line, StringRef())
                          : Line.consume_front("(") ? Line.rsplit(')')
                          : Line.consume_back(")")  ? Line.rsplit('(')
                                                    : std::pair(Line, StringRef());
    if (sys::fs::is_regular_file(Path))
      Lines.push_back({Path, Member});
  }
  return Lines;
}

bool isSystemFile(StringRef Path, const Words &SystemFolders) {
  StringRef Stem = sys::path::filename(Path).take_until(
      [](char Letter) { return Letter == '.' || Letter == '-'; });
  return (Stem.starts_with("crt") ||
          is_contained({"Scrt1", "libc", "libc_nonshared", "libm", "libmvec", "libdl", "librt",
                        "libpthread", "libgcc", "libgcc_eh", "libgcc_s", "ld"},
                       Stem)) &&
         any_of(SystemFolders, [&](const std::string &Folder) {
           return sys::fs::equivalent(Folder, sys::path::parent_path(Path));
         });
}

/// A section with the name of an identifier gets `__start_` and `__stop_` symbols.
StringSet<> orderedSectionsOf(const ELFObjectFileBase &Object) {
  StringSet<> Names;
  for (object::ELFSectionRef Section : Object.sections()) {
    StringRef Name = expectedToOptional(Section.getName()).value_or("");
    if (is_contained({ELF::SHT_INIT_ARRAY, ELF::SHT_FINI_ARRAY, ELF::SHT_PREINIT_ARRAY},
                     Section.getType()) ||
        (!Name.empty() && !Name.starts_with(".")))
      Names.insert(Name);
  }
  return Names;
}

class TraceReader {
public:
  TraceReader(const LinkCommand &Link, std::vector<Taken> Lines, const ScratchFolder &Scratch)
      : Link(Link), Lines(std::move(Lines)), Scratch(Scratch) {}

  Expected<std::vector<LinkInput>> read();

private:
  struct Library {
    object::OwningBinary<object::Binary> File;
    /// The members that are not yet accounted for, by name.
    std::multimap<std::string, MemoryBufferRef> Members;
  };

  Error openArchive(StringRef Path);
  Error addMember(const Taken &Line);
  Error add(MemoryBufferRef Contents, LinkInput Input);

  const LinkCommand &Link;
  std::vector<Taken> Lines;
  const ScratchFolder &Scratch;
  StringMap<Library> Archives;
  /// From the path of a thin archive's member to the archive and the member's name.
  std::map<sys::fs::UniqueID, std::pair<std::string, std::string>> ThinMembers;
  std::vector<LinkInput> Inputs;
};

Error TraceReader::openArchive(StringRef Path) {
  auto [Entry, IsNew] = Archives.try_emplace(Path);
  if (!IsNew)
    return Error::success();
  Library &Opened = Entry->second;
  if (Error Problem = object::createBinary(Path).moveInto(Opened.File))
    return createFileError(Path, std::move(Problem));
  const auto &Archive = *cast<object::Archive>(Opened.File.getBinary());
  Error Problem = Error::success();
  for (const object::Archive::Child &Each : Archive.children(Problem)) {
    std::optional<MemoryBufferRef> Contents = expectedToOptional(Each.getMemoryBufferRef());
    if (!Contents)
      continue;
    std::string Name = Contents->getBufferIdentifier().str();
    Opened.Members.emplace(Name, *Contents);
    if (sys::fs::UniqueID Id;
        Archive.isThin() &&
        !sys::fs::getUniqueID(expectedToOptional(Each.getFullName()).value_or(""), Id))
      ThinMembers.try_emplace(Id, Path.str(), Name);
  }
  return Problem;
}

Error TraceReader::add(MemoryBufferRef Contents, LinkInput Input) {
  file_magic Type = identify_magic(Contents.getBuffer());
  Input.IsSystem = isSystemFile(Input.Origin, Link.SystemFolders);
  if (Type == file_magic::bitcode) {
    Input.What = LinkInput::Kind::Bitcode;
  } else if (Type == file_magic::elf_relocatable || Type == file_magic::elf_shared_object) {
    auto File = object::ObjectFile::createELFObjectFile(Contents);
    if (!File)
      return createFileError(Input.Origin, File.takeError());
    const auto &Object = *cast<ELFObjectFileBase>(File->get());
    Input.Symbols = SymbolTable::of(Object);
    if (Object.isRelocatableObject()) {
      Input.OrderedSections = orderedSectionsOf(Object);
      Input.Carried = findEmbeddedUnit(Object);
    } else {
      Input.What = LinkInput::Kind::SharedLibrary;
    }
  } else {
    return Error::success(); // A linker script, or raw data.
  }
  if (Input.IsSystem || Input.What == LinkInput::Kind::SharedLibrary)
    Input.Movable.clear();
  Inputs.push_back(std::move(Input));
  return Error::success();
}

Error TraceReader::addMember(const Taken &Line) {
  if (Error Problem = openArchive(Line.Path))
    return Problem;
  auto &Members = Archives[Line.Path].Members;
  auto [First, End] = Members.equal_range(Line.Member.str());
  LinkInput Input{.Origin = Line.Path.str(), .IsMember = true};
  // The linker does not say which of two members with one name it took. Unless it took them all,
  // they are left to it.
  auto Left = std::count(Lines.begin() + (&Line - Lines.data()), Lines.end(), Line);
  if (std::distance(First, End) != Left) {
    for (const auto &[Name, Contents] : make_range(First, End))
      if (Error Problem = add(Contents, {.Origin = Line.Path.str(), .IsMember = true}))
        return Problem;
    return Error::success();
  }
  MemoryBufferRef Contents = First->second;
  Members.erase(First);
  Input.Movable = Scratch.path(Twine(Inputs.size()) + "-" + sys::path::filename(Line.Member));
  if (Error Problem = writeFile(Input.Movable, Contents.getBuffer()))
    return Problem;
  return add(Contents, std::move(Input));
}

Expected<std::vector<LinkInput>> TraceReader::read() {
  StringSet<> OnLine;
  OnLine.insert(Link.Arguments.begin(), Link.Arguments.end());
  for (Taken &Line : Lines) {
    // GNU ld names a thin archive's member as it does a plain file.
    if (sys::fs::UniqueID Id; Line.Member.empty() && !OnLine.contains(Line.Path) &&
                              !sys::fs::getUniqueID(Line.Path, Id) && ThinMembers.contains(Id))
      Line = {ThinMembers[Id].first, ThinMembers[Id].second};
    if (!Line.Member.empty()) {
      if (Error Problem = addMember(Line))
        return Problem;
      continue;
    }
    ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Line.Path, false, false);
    if (!File)
      return createFileError(Line.Path, File.getError());
    std::string Path = Line.Path.str();
    if (Error Problem =
            (*File)->getBuffer().starts_with(object::ThinArchiveMagic)
                ? openArchive(Path)
                : add(**File, {.Origin = Path, .Movable = OnLine.contains(Path) ? Path : ""}))
      return Problem;
  }
  return std::move(Inputs);
}

} // namespace

SymbolTable SymbolTable::of(const ELFObjectFileBase &File) {
  using object::SymbolRef;
  SymbolTable Table;
  for (const object::ELFSymbolRef &Symbol :
       File.isRelocatableObject() ? File.symbols() : File.getDynamicSymbolIterators()) {
    uint32_t Flags = expectedToOptional(Symbol.getFlags()).value_or(0);
    StringRef Name = expectedToOptional(Symbol.getName()).value_or("");
    if ((Flags & SymbolRef::SF_Global) == 0)
      continue;
    if ((Flags & SymbolRef::SF_Undefined) != 0) {
      Table.Undefined.insert(Name);
      continue;
    }
    Table.Defined.insert(Name);
    if ((Flags & (SymbolRef::SF_Weak | SymbolRef::SF_Common)) != 0)
      Table.Weak.insert(Name);
    if (Symbol.getELFType() == ELF::STT_FUNC || Symbol.getELFType() == ELF::STT_GNU_IFUNC)
      Table.Functions.insert(Name);
  }
  return Table;
}

Expected<SymbolTable> SymbolTable::read(const std::string &Path) {
  auto File = object::ObjectFile::createObjectFile(Path);
  if (!File)
    return createFileError(Path, File.takeError());
  return of(*cast<ELFObjectFileBase>(File->getBinary()));
}

Expected<TracedLink> traceLink(const LinkCommand &Link, const ScratchFolder &Scratch) {
  std::string Output = Scratch.path("traced");
  Expected<std::string> Trace = Link.probe(Output, {"-t", "-t"}, Scratch);
  if (!Trace)
    return Trace.takeError();
  auto Inputs = TraceReader(Link, parseTrace(*Trace), Scratch).read();
  Expected<SymbolTable> Program = Inputs ? SymbolTable::read(Output) : Inputs.takeError();
  if (!Program)
    return Program.takeError();
  return TracedLink{std::move(*Inputs), std::move(Program->Defined)};
}

} // namespace specc
