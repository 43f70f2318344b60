#include "Driver/Unit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ObjectFile.h>

using namespace llvm;

namespace specc {
namespace {

// The section holds NUL-separated fields: the signature, the length of the text,
// the name, and the flags up to an empty one. The text is the rest.
constexpr StringRef SectionName = ".specc.unit";
constexpr StringRef Signature = "specc unit 1";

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

} // namespace

Expected<Unit> preprocess(const Input &Source, const Options &Command,
                          const ScratchFolder &Scratch) {
  std::string Path = Source.Path;
  if (Source.What == Input::Kind::Source) {
    Path = Scratch.path("preprocessed.i");
    Words Own{"-E", "-Wno-everything", "-MD", "-MF", "/dev/null", "-x",
              "c",  Source.Path,       "-o",  Path};
    if (Error Problem = run(ClangPath, concatenate(Command.Flags, Own), Scratch.path("log")))
      return Problem;
  }
  Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  return Unit{Source.Path, Command.CodeFlags, std::move(*Text)};
}

Error embed(const Unit &Source, const std::string &Object, const ScratchFolder &Scratch) {
  Words Fields = concatenate({Signature.str(), std::to_string(Source.Text.size()), Source.Name},
                             Source.Flags, Words{"", Source.Text});
  std::string Contents = Scratch.path("unit");
  if (Error Problem = writeFile(Contents, join(Fields, StringRef("\0", 1))))
    return Problem;
  return run(ObjcopyPath,
             {("--add-section=" + SectionName + "=" + Contents).str(),
              ("--set-section-flags=" + SectionName + "=readonly,exclude").str(), "--", Object});
}

std::optional<Unit> findEmbeddedUnit(const std::string &Path) {
  auto File = expectedToOptional(object::ObjectFile::createObjectFile(Path));
  if (!File)
    return std::nullopt;
  for (const object::SectionRef &Section : File->getBinary()->sections())
    if (expectedToOptional(Section.getName()) == SectionName)
      return decode(expectedToOptional(Section.getContents()).value_or(""));
  return std::nullopt;
}

} // namespace specc
