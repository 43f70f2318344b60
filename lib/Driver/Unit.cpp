#include "Driver/Unit.h"

#include "Analysis/Pragmas.h"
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

Expected<std::string> runPreprocessor(const std::string &Path, const Words &Flags,
                                      const ScratchFolder &Scratch) {
  std::string Output = Scratch.path("preprocessed.i");
  Words Own{"-E", "-Wno-everything", "-MD", "-MF", "/dev/null", "-x", "c", Path, "-o", Output};
  if (Error Problem = run(ClangPath, concatenate(Flags, Own), Scratch.path("log")))
    return Problem;
  return readFile(Output);
}

/// Clang leaves the macros in a pragma that it does not know as they are. So the
/// pragmas' lists go through it again, each after the definitions that preceded it.
Expected<std::string> expandMacrosInPragmas(StringRef Text, const std::string &Path,
                                            const Options &Command, const ScratchFolder &Scratch) {
  Expected<std::string> Annotated =
      runPreprocessor(Path, concatenate(Command.Flags, Words{"-dD"}), Scratch);
  if (!Annotated)
    return Annotated;
  auto ListsOf = [](StringRef Line) {
    return pragmaIn(Line) && Line.count('(') == Line.count(')') ? Line.substr(Line.find('(')) : "";
  };
  std::string Lists;
  for (StringRef Line : split(*Annotated, '\n'))
    Lists +=
        (Line.starts_with("#define ") || Line.starts_with("#undef ") ? Line : ListsOf(Line)).str() +
        "\n";
  if (Error Problem = writeFile(Scratch.path("lists.c"), Lists))
    return Problem;
  Expected<std::string> Expanded =
      runPreprocessor(Scratch.path("lists.c"), {"-P", "-undef"}, Scratch);
  if (!Expanded) {
    consumeError(Expanded.takeError());
    return Text.str();
  }
  std::string Result;
  StringRef Rest = *Expanded;
  for (StringRef Line : split(Text, '\n')) {
    StringRef List;
    if (!ListsOf(Line).empty())
      std::tie(List, Rest) = Rest.ltrim().split('\n');
    Result += (Line.drop_back(ListsOf(Line).size()) + List + "\n").str();
  }
  return Result;
}

} // namespace

Expected<Unit> preprocess(const Input &Source, const Options &Command,
                          const ScratchFolder &Scratch) {
  Expected<std::string> Text = Source.What == Input::Kind::Source
                                   ? runPreprocessor(Source.Path, Command.Flags, Scratch)
                                   : readFile(Source.Path);
  if (Text && Source.What == Input::Kind::Source && StringRef(*Text).contains("#pragma specc "))
    Text = expandMacrosInPragmas(*Text, Source.Path, Command, Scratch);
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

std::optional<Unit> findEmbeddedUnit(const object::Binary &File) {
  const auto *Object = dyn_cast<object::ObjectFile>(&File);
  if (!Object)
    return std::nullopt;
  for (const object::SectionRef &Section : Object->sections())
    if (expectedToOptional(Section.getName()) == SectionName)
      return decode(expectedToOptional(Section.getContents()).value_or(""));
  return std::nullopt;
}

} // namespace specc
