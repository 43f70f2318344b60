// The programs that specc runs, the files that it ships with, and a folder to
// work in.
#ifndef SPECC_DRIVER_TOOLCHAIN_H
#define SPECC_DRIVER_TOOLCHAIN_H

#include "Driver/Options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>

namespace specc {

/// A failure that another program has already explained on stderr.
struct AlreadyReported : llvm::ErrorInfo<AlreadyReported> {
  static char ID; // NOLINT(readability-identifier-naming)
  int Status;

  explicit AlreadyReported(int Status) : Status(Status) {}
  void log(llvm::raw_ostream &Stream) const override { Stream << "a command failed"; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

/// A known reason to build a program sequentially. Any other error on the way to a parallel
/// program is specc's own fault.
struct Limitation : llvm::ErrorInfo<Limitation, llvm::StringError> {
  static char ID; // NOLINT(readability-identifier-naming)

  explicit Limitation(const llvm::Twine &Why) : ErrorInfo(Why, llvm::inconvertibleErrorCode()) {}
};

extern const char *const ClangPath;
extern const char *const ObjcopyPath;

/// A file or folder of specc's own, found from the running executable.
std::string shippedPath(llvm::StringRef Name);

class ScratchFolder;

/// Returns all that the program printed, which is the error if it fails.
llvm::Expected<std::string> run(llvm::StringRef Program, const Words &Arguments,
                                const ScratchFolder &Scratch);

/// As `/dev/null` is.
bool isDevice(const llvm::Twine &Path);
/// Whether or not the file exists yet.
bool isSameFile(const std::string &Left, const std::string &Right);
llvm::Expected<std::string> readFile(const llvm::Twine &Path);
/// The file appears whole or not at all.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Contents, bool Executable = false);

template <typename... Lists> Words concatenate(Words First, const Lists &...Rest) {
  (llvm::append_range(First, Rest), ...);
  return First;
}

/// Valid for as long as the words are.
std::vector<const char *> pointersTo(const Words &Line);

/// It goes with its files, also when a signal ends specc. There is one at a time.
class ScratchFolder {
public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  llvm::Error create();
  std::string path(const llvm::Twine &Name) const;

private:
  llvm::SmallString<128> Folder;
};

} // namespace specc

#endif
