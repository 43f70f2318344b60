#include "Trace/Recording.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Signals.h>

#include <cstring>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace specc::trace {

Expected<Trace> recordTrace(char **Command, Recording &Made) {
  SmallString<128> Path;
  if (std::error_code Problem = sys::fs::createTemporaryFile("specc", "trace", Path))
    return createStringError("cannot make a temporary file: " + Problem.message());
  sys::RemoveFileOnSignal(Path);
  std::ignore = sys::fs::make_absolute(Path); // The program may change its folder.
  setenv("SPECC_TRACE", Path.c_str(), 1);

  // LLVM's own wait takes some exit statuses for failures to start.
  pid_t Child = 0;
  int Ending = 0;
  int Problem = posix_spawnp(&Child, Command[0], nullptr, nullptr, Command, environ);
  while (Problem == 0 && waitpid(Child, &Ending, 0) < 0 && errno == EINTR)
    ;
  Made.Status = WIFSIGNALED(Ending) ? 128 + WTERMSIG(Ending) : WEXITSTATUS(Ending);
  if (uint64_t Size = 0; !sys::fs::file_size(Path, Size) && Size != 0) {
    Made.Path = Path.str();
    return readTrace(Path);
  }
  std::ignore = sys::fs::remove(Path);
  std::string Name = "'" + std::string(Command[0]) + "'";
  if (Problem != 0)
    return createStringError("cannot run " + Name + ": " + std::strerror(Problem));
  if (WIFSIGNALED(Ending))
    return createStringError(
        Name + " wrote no trace, since a signal ended it: " + strsignal(WTERMSIG(Ending)));
  return createStringError(Name + " wrote no trace. It must be a master that specc built, and end "
                                  "through exit or by returning from main");
}

} // namespace specc::trace
