#include "Driver/Database.h"

#include "Driver/Preprocess.h"

#include <clang/Tooling/ArgumentsAdjusters.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <set>

using namespace llvm;
namespace tooling = clang::tooling;

namespace specc {
namespace {

/// In the entry's folder. The command may be another compiler's, so what Clang does not know of it
/// is passed over. One that makes no object from C, as for a precompiled header, adds nothing.
Error addUnit(const tooling::CompileCommand &Entry, const std::string &File,
              const ScratchFolder &Scratch, Linkage &Result) {
  if (!sys::fs::exists(File))
    return createFileError(File, std::make_error_code(std::errc::no_such_file_or_directory));
  Words Line = tooling::getClangStripDependencyFileAdjuster()(Entry.CommandLine, Entry.Filename);
  Expected<Options> Theirs = parseOptions(ArrayRef(pointersTo(Line)).drop_front(!Line.empty()));
  if (!Theirs)
    return Theirs.takeError();
  Jobs Planned(concatenate(Theirs->ForClang, Words{"-fno-lto"}), true);
  for (const SourceJob &Source : Planned.sources())
    if (sys::fs::equivalent(Source.Source, File))
      return preprocess(Source, Planned, Scratch).moveInto(Result.Units.emplace_back());
  return Error::success();
}

} // namespace

Expected<Linkage> gatherDatabase(const Options &Command, const ScratchFolder &Scratch) {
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
    auto IsNamed = [&](const std::string &Each) {
      return sys::fs::equivalent((Home / Each).string(), File.string());
    };
    if (File.extension() != ".c" || !(Command.Inputs.empty() || any_of(Command.Inputs, IsNamed)) ||
        !Seen.insert(File).second)
      continue;
    if (std::error_code Problem = sys::fs::set_current_path((Home / Entry.Directory).string()))
      return createFileError(Entry.Directory, Problem);
    if (Error Problem = addUnit(Entry, File, Scratch, Result))
      return Problem;
  }
  if (Result.Units.empty())
    return createStringError(Command.Database + (Command.Inputs.empty()
                                                     ? " has no C file"
                                                     : " has none of those files"));
  return Result;
}

} // namespace specc
