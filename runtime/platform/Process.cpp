#include "platform/Process.h"

#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace specc {
namespace {

/// A reader of the program's output must not wait for a copy to close it too.
void letGoOfOutputs() {
  constexpr int UsualDescriptors = 256;
  int Nowhere = open("/dev/null", O_WRONLY);
  for (int Descriptor = 0; Descriptor < UsualDescriptors; ++Descriptor)
    if (int Flags = fcntl(Descriptor, F_GETFL); Flags >= 0 && (Flags & O_ACCMODE) != O_RDONLY)
      dup2(Nowhere, Descriptor);
}

} // namespace

int processId() { return getpid(); }
int parentProcessId() { return getppid(); }
void copyHostName(std::span<char> Target) { gethostname(Target.data(), Target.size() - 1); }

void sleepMicroseconds(long Count) {
  timespec Time{Count / 1'000'000, Count % 1'000'000 * 1000};
  syscall(SYS_nanosleep, &Time, nullptr);
}

void sharpenTimers() { prctl(PR_SET_TIMERSLACK, 1000); }

void endWithinSeconds(unsigned Count) {
  signal(SIGALRM, SIG_DFL);
  alarm(Count);
}

bool preloadInChildren(std::span<const char> Library) {
  int File = memfd_create("specc-library", MFD_CLOEXEC);
  std::string Libraries = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(File);
  if (const char *Others = std::getenv("LD_PRELOAD"))
    Libraries += std::string(":") + Others;
  return write(File, Library.data(), Library.size()) == std::ssize(Library) &&
         setenv("LD_PRELOAD", Libraries.c_str(), 1) == 0;
}

int forkUnseen() {
  auto Child = int(syscall(SYS_clone, 0, nullptr, nullptr, nullptr, 0));
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpriority(PRIO_PROCESS, 0, PRIO_MAX);
    letGoOfOutputs();
  }
  return Child;
}

bool hasEnded(int Child) { return waitpid(Child, nullptr, WNOHANG | __WALL) != 0; }
void killChild(int Child) { kill(Child, SIGKILL); }

} // namespace specc
