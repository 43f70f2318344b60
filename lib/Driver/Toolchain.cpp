#include "Driver/Toolchain.h"

#include <llvm/Support/FileOutputBuffer.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace specc {

char AlreadyReported::ID;
char Limitation::ID;
const char *const ClangPath = SPECC_LLVM_TOOLS "/clang";
const char *const ObjcopyPath = SPECC_LLVM_TOOLS "/llvm-objcopy";

std::string shippedPath(StringRef Name) {
  std::string Self = sys::fs::getMainExecutable("specc", nullptr);
  return (sys::path::parent_path(sys::path::parent_path(Self)) + "/lib/specc/" + Name).str();
}

Error run(StringRef Program, const Words &Arguments, StringRef Log, bool LogsStdout) {
  ErrorOr<std::string> Path = sys::findProgramByName(Program);
  if (!Path)
    return createFileError(Program, Path.getError());
  std::vector<StringRef> Command{*Path};
  append_range(Command, Arguments);
  std::optional<StringRef> Streams[] = {std::nullopt,
                                        LogsStdout ? std::optional(Log) : std::nullopt,
                                        Log.empty() ? std::nullopt : std::optional(Log)};
  if (!Log.empty()) // It would not be truncated.
    std::ignore = sys::fs::remove(Log);
  std::string Problem;
  if (sys::ExecuteAndWait(*Path, Command, std::nullopt, Streams, 0, 0, &Problem) == 0)
    return Error::success();
  if (!Problem.empty())
    return createStringError(Program + ": " + Problem);
  if (Log.empty())
    return make_error<AlreadyReported>();
  Expected<std::string> Said = readFile(Log);
  return Said ? createStringError(StringRef(*Said).rtrim()) : Said.takeError();
}

Expected<std::string> readFile(const Twine &Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> Contents = MemoryBuffer::getFile(Path);
  if (!Contents)
    return createFileError(Path, Contents.getError());
  return (*Contents)->getBuffer().str();
}

Error writeFile(StringRef Path, StringRef Contents, bool Executable) {
  Expected<std::unique_ptr<FileOutputBuffer>> File = FileOutputBuffer::create(
      Path, Contents.size(), Executable ? FileOutputBuffer::F_executable : 0);
  if (!File)
    return createFileError(Path, File.takeError());
  copy(Contents, (*File)->getBufferStart());
  if (Error Problem = (*File)->commit())
    return createFileError(Path, std::move(Problem));
  return Error::success();
}

ScratchFolder::~ScratchFolder() {
  if (!Folder.empty())
    std::ignore = sys::fs::remove_directories(Folder);
}

Error ScratchFolder::create() {
  if (std::error_code Problem = sys::fs::createUniqueDirectory("specc", Folder)) {
    Folder.clear();
    return createStringError("cannot make a temporary folder: " + Problem.message());
  }
  return Error::success();
}

std::string ScratchFolder::path(const Twine &Name) const { return (Folder + "/" + Name).str(); }

} // namespace specc
