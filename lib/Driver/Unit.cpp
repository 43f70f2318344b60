#include "Driver/Unit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;
using object::ELFObjectFileBase;

namespace specc {
namespace {

// The section holds NUL-separated fields: the signature, the length of the text,
// the name, and the flags up to an empty one. The text is the rest.
constexpr StringRef UnitSection = ".specc.unit";
constexpr StringRef Signature = "specc unit 1";
constexpr StringRef OriginalsSection = ".specc.originals";
constexpr StringRef DigestSection = ".specc.digest";

std::optional<Unit> decode(StringRef Rest) {
  auto Next = [&] {
    auto [Field, After] = Rest.split('\0');
    Rest = After;
    return Field;
  };
  size_t Length = 0;
  if (Next() != Signature || Next().getAsInteger(10, Length))
    return std::nullopt;
  Unit Found;
  Found.Name = Next();
  for (StringRef Flag = Next(); !Flag.empty(); Flag = Next())
    Found.Flags.push_back(Flag.str());
  Found.Text = Rest;
  return Rest.size() == Length ? std::optional(Found) : std::nullopt;
}

/// Of the loaded sections and the global symbols, in any order, so that it survives `strip -g`.
std::string digestOf(const ELFObjectFileBase &Object) {
  uint64_t Sum = 0;
  auto Add = [&](const Twine &Item) { Sum += xxh3_64bits(Item.str()); };
  for (object::ELFSectionRef Section : Object.sections())
    if ((Section.getFlags() & ELF::SHF_ALLOC) != 0 && Section.getSize() != 0 &&
        Section.getType() != ELF::SHT_NOTE)
      Add(expectedToOptional(Section.getName()).value_or("") + Twine(Section.getSize()) +
          expectedToOptional(Section.getContents()).value_or(""));
  for (object::ELFSymbolRef Symbol : Object.symbols())
    if (Symbol.getBinding() != ELF::STB_LOCAL)
      Add(expectedToOptional(Symbol.getName()).value_or("") +
          Twine(expectedToOptional(Symbol.getFlags()).value_or(0)));
  return utohexstr(Sum, true, 16);
}

std::optional<StringRef> contentsOf(const ELFObjectFileBase &Object, StringRef Name) {
  for (const object::SectionRef &Section : Object.sections())
    if (expectedToOptional(Section.getName()) == Name)
      return expectedToOptional(Section.getContents());
  return std::nullopt;
}

bool isIntact(const ELFObjectFileBase &Object) {
  if (std::optional<StringRef> Digest = contentsOf(Object, DigestSection))
    return *Digest == digestOf(Object);
  // The first release wrote no digest. A partial link names each of its files.
  return count_if(Object.symbols(), [](object::ELFSymbolRef Symbol) {
           return Symbol.getELFType() == ELF::STT_FILE;
         }) <= 1;
}

} // namespace

std::string stemOf(const Unit &Source) {
  std::string Stem = sys::path::stem(Source.Name).str();
  std::ranges::replace_if(Stem, [](char Letter) { return !isAlnum(Letter) && Letter != '-'; }, '_');
  return Stem.empty() || Stem.front() == '-' ? "_" + Stem : Stem;
}

Error embed(const Unit &Source, const std::string &Object, const ScratchFolder &Scratch) {
  auto File = object::ObjectFile::createObjectFile(Object);
  if (!File)
    return createFileError(Object, File.takeError());
  Words Fields = concatenate({Signature.str(), std::to_string(Source.Text.size()), Source.Name},
                             Source.Flags, Words{"", Source.Text});
  Words Arguments;
  for (const auto &[Name, Contents] :
       {std::pair(UnitSection, join(Fields, StringRef("\0", 1))),
        std::pair(OriginalsSection, Source.Written.encode()),
        std::pair(DigestSection, digestOf(*cast<ELFObjectFileBase>(File->getBinary())))}) {
    std::string Path = Scratch.path(Name);
    if (Error Problem = writeFile(Path, Contents))
      return Problem;
    Arguments.push_back(("--add-section=" + Name + "=" + Path).str());
    Arguments.push_back(("--set-section-flags=" + Name + "=readonly,exclude").str());
  }
  return run(ObjcopyPath, concatenate(Arguments, Words{"--", Object}), Scratch).takeError();
}

std::optional<Unit> findEmbeddedUnit(const ELFObjectFileBase &Object) {
  std::optional<StringRef> Contents = contentsOf(Object, UnitSection);
  std::optional<Unit> Found = Contents && isIntact(Object) ? decode(*Contents) : std::nullopt;
  if (Found)
    Found->Written = Originals::decode(contentsOf(Object, OriginalsSection).value_or(""));
  return Found;
}

} // namespace specc
