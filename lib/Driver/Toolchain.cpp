#include "Driver/Toolchain.h"

#include <llvm/Support/FileOutputBuffer.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Signals.h>

#include <csignal>
#include <filesystem>
#include <unistd.h>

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

Expected<std::string> run(StringRef Program, const Words &Arguments, const ScratchFolder &Scratch) {
  ErrorOr<std::string> Path = sys::findProgramByName(Program);
  if (!Path)
    return createFileError(Program, Path.getError());
  std::vector<StringRef> Command{*Path};
  append_range(Command, Arguments);
  std::string Log = Scratch.path("log");
  std::ignore = sys::fs::remove(Log); // It would not be truncated.
  std::string Problem;
  int Status =
      sys::ExecuteAndWait(*Path, Command, std::nullopt, {std::nullopt, Log, Log}, 0, 0, &Problem);
  if (!Problem.empty())
    return createStringError(Program + ": " + Problem);
  Expected<std::string> Said = readFile(Log);
  if (Said && Status != 0)
    return createStringError(StringRef(*Said).rtrim());
  return Said;
}

bool isDevice(const Twine &Path) {
  return sys::fs::get_file_type(Path) == sys::fs::file_type::character_file;
}

bool isSameFile(const std::string &Left, const std::string &Right) {
  auto Resolved = [](const std::string &Path) {
    std::error_code Ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(Path, Ignored), Ignored);
  };
  return Resolved(Left) == Resolved(Right) || sys::fs::equivalent(Left, Right);
}

std::vector<const char *> pointersTo(const Words &Line) {
  std::vector<const char *> Pointers;
  for (const std::string &Word : Line)
    Pointers.push_back(Word.c_str());
  return Pointers;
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

namespace {

const char *FolderInUse = "";

/// LLVM's own handler removes the files, but no folder.
void removeFolderAndEnd(int Signal) {
  sys::unregisterHandlers();
  if (struct sigaction Inherited = {};
      sigaction(Signal, nullptr, &Inherited) == 0 && Inherited.sa_handler == SIG_IGN)
    return; // As under nohup.
  sys::RunInterruptHandlers();
  rmdir(FolderInUse);
  std::raise(Signal);
}

} // namespace

ScratchFolder::~ScratchFolder() {
  if (!Folder.empty())
    std::ignore = sys::fs::remove_directories(Folder);
  FolderInUse = "";
}

Error ScratchFolder::create() {
  if (std::error_code Problem = sys::fs::createUniqueDirectory("specc", Folder)) {
    Folder.clear();
    return createStringError("cannot make a temporary folder: " + Problem.message());
  }
  FolderInUse = Folder.c_str();
  for (int Signal : {SIGHUP, SIGINT, SIGTERM})
    std::signal(Signal, removeFolderAndEnd);
  return Error::success();
}

std::string ScratchFolder::path(const Twine &Name) const {
  std::string Path = (Folder + "/" + Name).str();
  sys::RemoveFileOnSignal(Path);
  return Path;
}

} // namespace specc
