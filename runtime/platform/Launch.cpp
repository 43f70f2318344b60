#include "platform/Launch.h"

#include "platform/Clone.h"
#include "platform/Signals.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace specc {
namespace {

struct Spawn {
  std::vector<char *> Arguments;
  int Socket = -1;
  int MemoryFile = -1;
  int Error = ECHILD;
};

/// Runs in a short-lived child, whose exit makes the new process an orphan.
int spawnAndLeave(void *Argument) {
  auto &Job = *static_cast<Spawn *>(Argument);
  // Not through posix_spawn's list of actions, which would leave its traces in the program's heap.
  dup2(Job.Socket, InheritedSocket);
  dup2(Job.MemoryFile, InheritedMemory);
  close_range(0, STDERR_FILENO, 0);
  close_range(InheritedMemory + 1, ~0U, 0);
  for (int Stream = 0; Stream <= STDERR_FILENO; ++Stream)
    open("/dev/null", O_RDWR);
  pid_t Child = 0;
  Job.Error =
      posix_spawn(&Child, Job.Arguments[0], nullptr, nullptr, Job.Arguments.data(), environ);
  return 0;
}

} // namespace

int launch(std::vector<std::string> Command) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return -1;
  int Ours = hideDescriptor(Ends[0]);
  int Theirs = hideDescriptor(Ends[1]);

  Spawn Job{.Socket = Theirs, .MemoryFile = openMemoryOf(getpid())};
  for (std::string &Word : Command)
    Job.Arguments.push_back(Word.data());
  Job.Arguments.push_back(nullptr);

  // The child shares our memory, so it must not run the program's handlers. The
  // new process keeps the mask, and unblocks the signals that it wants.
  BlockedSignals Quiet = BlockedSignals::all();
  alignas(16) static std::array<char, 64 * KiB> Stack;
  pid_t Child = Ours < 0 || Theirs < 0 || Job.MemoryFile < 0
                    ? -1
                    : clone(spawnAndLeave, Stack.end(), CLONE_VM | CLONE_VFORK, &Job);
  if (Child > 0)
    waitpid(Child, nullptr, __WALL);
  else
    Job.Error = errno;

  close(Theirs);
  close(Job.MemoryFile);
  if (Job.Error == 0)
    return Ours;
  close(Ours);
  errno = Job.Error;
  return -1;
}

} // namespace specc
