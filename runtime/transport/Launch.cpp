#include "transport/Launch.h"

#include "support/Signals.h"
#include "transport/Protocol.h"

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
  posix_spawn_file_actions_t Files{};
  int Error = ECHILD;
};

/// Runs in a short-lived child, whose exit makes the new process an orphan.
int spawnAndLeave(void *Argument) {
  auto &Job = *static_cast<Spawn *>(Argument);
  pid_t Child = 0;
  Job.Error =
      posix_spawn(&Child, Job.Arguments[0], &Job.Files, nullptr, Job.Arguments.data(), environ);
  return 0;
}

} // namespace

int launch(std::vector<std::string> Command, int MemoryFile) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return -1;
  int Ours = hideDescriptor(Ends[0]);
  int Theirs = hideDescriptor(Ends[1]);

  Spawn Job;
  for (std::string &Word : Command)
    Job.Arguments.push_back(Word.data());
  Job.Arguments.push_back(nullptr);
  posix_spawn_file_actions_init(&Job.Files);
  for (int Stream = 0; Stream <= STDERR_FILENO; ++Stream)
    posix_spawn_file_actions_addopen(&Job.Files, Stream, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_adddup2(&Job.Files, Theirs, InheritedSocket);
  posix_spawn_file_actions_adddup2(&Job.Files, MemoryFile, InheritedMemoryFile);
  posix_spawn_file_actions_addclosefrom_np(&Job.Files, InheritedMemoryFile + 1);

  // The child shares our memory, so it must not run the program's handlers. The
  // new process keeps the mask, and unblocks the signals that it wants.
  BlockedSignals Quiet = BlockedSignals::all();
  alignas(16) static std::array<char, 64 * KiB> Stack;
  pid_t Child =
      Ours < 0 || Theirs < 0 ? -1 : clone(spawnAndLeave, Stack.end(), CLONE_VM | CLONE_VFORK, &Job);
  if (Child > 0)
    waitpid(Child, nullptr, __WALL);
  else
    Job.Error = errno;

  posix_spawn_file_actions_destroy(&Job.Files);
  close(Theirs);
  if (Job.Error == 0)
    return Ours;
  close(Ours);
  errno = Job.Error;
  return -1;
}

} // namespace specc
