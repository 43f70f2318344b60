#include "Driver/Linkage.h"

#include "Driver/Symbols.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <llvm/Object/ObjectFile.h>
#include <map>
#include <set>

using namespace llvm;

namespace specc {
namespace {

/// The start-up files and libraries that every program gets.
bool isToolchainFile(StringRef Path) {
  StringRef Stem = sys::path::filename(Path).take_until(
      [](char Letter) { return Letter == '.' || Letter == '-'; });
  return (Path.starts_with("/usr/") || Path.starts_with("/lib")) &&
         (Stem.contains("crt") ||
          is_contained({"libc", "libc_nonshared", "libm", "libmvec", "libdl", "librt", "libpthread",
                        "libgcc", "libgcc_s", "ld"},
                       Stem));
}

void addForeign(const object::Binary &File, Linkage &Result) {
  for (StringSet<> Used = globalSymbolsOf(File, false); StringRef Name : Used.keys())
    Result.ForeignNames.insert(Name);
  for (StringSet<> Defined = globalSymbolsOf(File, true); StringRef Name : Defined.keys()) {
    Result.ForeignNames.insert(Name);
    if (cast<object::ObjectFile>(File).isRelocatableObject())
      Result.ForeignDefinitions.insert(Name);
  }
}

/// Once the member's code is in the program's object, the linker no longer wants the member.
Error addMembers(const object::Archive &Library, const std::set<std::string> &Wanted,
                 Linkage &Result) {
  Error Problem = Error::success();
  std::multimap<std::string, std::unique_ptr<object::Binary>> Members;
  for (const object::Archive::Child &Each : Library.children(Problem))
    if (std::string Name = expectedToOptional(Each.getName()).value_or("").str();
        Wanted.contains(Name))
      Members.emplace(Name, expectedToOptional(Each.getAsBinary()).value_or(nullptr));
  for (const auto &[Name, Member] : Members) {
    // The linker does not say which of two members with one name it took.
    if (std::optional<Unit> Carried =
            Member && Members.count(Name) == 1 ? findEmbeddedUnit(*Member) : std::nullopt)
      Result.Units.push_back(std::move(*Carried));
    else if (Member)
      addForeign(*Member, Result);
  }
  return Problem;
}

/// Only the linker knows which libraries and members a program takes, so it links once to tell.
Error addLibraries(const Options &Command, const ScratchFolder &Scratch, Linkage &Result) {
  std::string Log = Scratch.path("log");
  if (Error Problem = run(ClangPath,
                          concatenate(Command.LinkLine,
                                      Words{"-w", "-lm", "-Wl,-t,-t", "-o", Scratch.path("trial")}),
                          Log, true))
    return Problem;
  Expected<std::string> Said = readFile(Log);
  if (!Said)
    return Said.takeError();

  // GNU ld writes "(library)member", and other linkers "library(member)".
  std::map<std::string, std::set<std::string>> Taken;
  for (StringRef Line : split(*Said, '\n')) {
    auto [Path, Member] = Line.consume_front("(")  ? Line.rsplit(')')
                          : Line.consume_back(")") ? Line.rsplit('(')
                                                   : std::pair(Line, StringRef());
    if (!isToolchainFile(Path))
      Taken[Path.str()].insert(Member.str());
  }
  for (const auto &[Path, Members] : Taken) {
    auto File = expectedToOptional(object::createBinary(Path));
    const auto *Object = File ? dyn_cast<object::ObjectFile>(File->getBinary()) : nullptr;
    if (const auto *Library = File ? dyn_cast<object::Archive>(File->getBinary()) : nullptr) {
      Result.Opaque |= Library->isThin(); // The linker names its members as plain files.
      if (Error Problem = addMembers(*Library, Members, Result))
        return Problem;
    } else if (Object && !Object->isRelocatableObject()) {
      Result.UsesSharedLibraries = true;
      addForeign(*Object, Result);
    } else if (Object &&
               none_of(Command.Inputs, [&](const Input &Each) { return Each.Path == Path; })) {
      addForeign(*Object, Result);
    }
  }
  return Error::success();
}

} // namespace

Expected<Linkage> gatherLinkage(const Options &Command, const ScratchFolder &Scratch) {
  Linkage Result{.Rest = Command.LinkLine};
  bool HasLibraries = Command.LinksLibraries;
  for (const Input &Each : Command.Inputs) {
    auto File = expectedToOptional(object::createBinary(Each.Path));
    const auto *Object = File ? dyn_cast<object::ObjectFile>(File->getBinary()) : nullptr;
    if (Each.What != Input::Kind::Other) {
      if (Error Problem = preprocess(Each, Command, Scratch).moveInto(Result.Units.emplace_back()))
        return Problem;
    } else if (std::optional<Unit> Carried = Object ? findEmbeddedUnit(*Object) : std::nullopt) {
      Result.Units.push_back(std::move(*Carried));
    } else {
      if (Object && Object->isRelocatableObject())
        addForeign(*Object, Result);
      else
        (File ? HasLibraries : Result.Opaque) = true;
      continue;
    }
    Result.Rest[Each.Position].clear();
  }
  std::erase(Result.Rest, "");
  if (Error Problem = HasLibraries ? addLibraries(Command, Scratch, Result) : Error::success())
    return Problem;
  if (Result.Units.empty())
    return make_error<Limitation>("none of its files is C source or an object from specc -c");
  return Result;
}

Expected<Linkage> gatherDatabase(const Options &Command, const ScratchFolder &Scratch) {
  namespace tooling = clang::tooling;
  std::string Why;
  auto Database = tooling::JSONCompilationDatabase::loadFromFile(
      Command.Database, Why, tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    return createStringError(Command.Database + ": " + Why);
  std::filesystem::path Home = std::filesystem::current_path();
  auto GoBack = make_scope_exit([&] { std::ignore = sys::fs::set_current_path(Home.string()); });

  Linkage Result;
  std::set<std::filesystem::path> Seen;
  for (const tooling::CompileCommand &Entry : Database->getAllCompileCommands()) {
    std::filesystem::path File = (Home / Entry.Directory / Entry.Filename).lexically_normal();
    auto IsNamed = [&](const Input &Each) {
      return sys::fs::equivalent((Home / Each.Path).string(), File.string());
    };
    if (File.extension() != ".c" || !(Command.Inputs.empty() || any_of(Command.Inputs, IsNamed)) ||
        !Seen.insert(File).second)
      continue;
    if (std::error_code Problem = sys::fs::set_current_path((Home / Entry.Directory).string()))
      return createFileError(Entry.Directory, Problem);
    std::vector<const char *> Arguments;
    for (const std::string &Word : drop_begin(Entry.CommandLine))
      Arguments.push_back(Word.c_str());
    Expected<Options> Theirs = parseOptions(Arguments);
    if (Error Problem = Theirs ? preprocess({File, Input::Kind::Source}, *Theirs, Scratch)
                                     .moveInto(Result.Units.emplace_back())
                               : Theirs.takeError())
      return Problem;
  }
  if (Result.Units.empty())
    return createStringError(Command.Database + (Command.Inputs.empty()
                                                     ? " has no C file"
                                                     : " has none of those files"));
  return Result;
}

} // namespace specc
