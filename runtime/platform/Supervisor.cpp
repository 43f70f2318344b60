#include "platform/Supervisor.h"

#include "platform/Clone.h"
#include "platform/System.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ftw.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace specc {
namespace {

/// Gives them a moment to end by themselves, since the daemon must tell other hosts.
void endOrphans() {
  std::string List = "/proc/self/task/" + std::to_string(getpid()) + "/children";
  for (Seconds Limit = now() + 1; waitpid(-1, nullptr, WNOHANG) >= 0 && now() < Limit + 1;
       usleep(5000)) {
    FILE *Children = now() > Limit ? std::fopen(List.c_str(), "re") : nullptr;
    for (pid_t Child = 0; Children && std::fscanf(Children, "%d", &Child) == 1;)
      kill(Child, SIGKILL);
    if (Children)
      std::fclose(Children);
  }
}

/// Waits for the child to end, and ends it if it outlives the master, as it does
/// when MPI hangs.
void await(pid_t Child) {
  Seconds Limit = 0;
  while (waitpid(Child, nullptr, WNOHANG) == 0) {
    pollfd Hangup{InheritedSocket, POLLRDHUP, 0};
    if (Limit != 0)
      usleep(10000);
    else if (poll(&Hangup, 1, 50) > 0)
      Limit = now() + TeardownSeconds;
    if (Limit != 0 && now() > Limit)
      kill(Child, SIGKILL);
  }
}

[[noreturn]] void execute(std::vector<std::string> &Command) {
  std::vector<char *> Words(Command.size() + 1);
  std::ranges::transform(Command, Words.begin(), [](std::string &Each) { return Each.data(); });
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  execv(Command.front().c_str(), Words.data());
  _exit(1);
}

} // namespace

void removeTree(const char *Folder) {
  nftw(
      Folder,
      [](const char *Path, const struct stat *, int, FTW *) {
        remove(Path);
        return 0;
      },
      16, FTW_DEPTH | FTW_PHYS);
}

int supervise(const std::function<std::vector<std::string>(const std::string &Folder)> &Prepare) {
  setsid(); // Signals for the program must not cut the clean-up short.
  // The program's limit is not meant for MPI's files.
  if (rlimit Size{}; getrlimit(RLIMIT_FSIZE, &Size) == 0) {
    Size.rlim_cur = Size.rlim_max;
    setrlimit(RLIMIT_FSIZE, &Size);
  }
  const char *Temporary = std::getenv("TMPDIR");
  std::string Folder = std::string(Temporary ? Temporary : "/tmp") + "/specc.XXXXXX";
  if (!mkdtemp(Folder.data()))
    return 1;
  // MPI's daemon and the slaves that it starts here become this process's children when they are
  // orphaned.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::vector<std::string> Command = Prepare(Folder);
  pid_t Child = Command.empty() ? -1 : fork();
  if (Child == 0)
    execute(Command);
  if (Child > 0)
    await(Child);
  shutdown(InheritedSocket, SHUT_RDWR); // MPI's daemon may have inherited it.
  endOrphans();
  removeTree(Folder.c_str());
  return 0;
}

int forkAndServe(const std::function<void(int Socket, int Child)> &Serve) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return -1;
  std::array<char, 16> Name{};
  prctl(PR_GET_NAME, Name.data());
  prctl(PR_SET_NAME, ServerName);
  pid_t Child = fork();
  if (Child <= 0) {
    prctl(PR_SET_NAME, Name.data());
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(Ends[0]);
    return hideDescriptor(Ends[1]);
  }

  close(Ends[1]);
  ignoreUserSignals();
  for (int Signal : {SIGHUP, SIGINT, SIGTERM})
    signal(Signal, SIG_IGN);
  signal(SIGCHLD, SIG_DFL); // If it is ignored, there is no status to wait for.
  Serve(Ends[0], Child);
  int Status = 0;
  while (waitpid(Child, &Status, 0) < 0 && errno == EINTR)
    ;
  if (WIFSIGNALED(Status)) {
    signal(WTERMSIG(Status), SIG_DFL);
    raise(WTERMSIG(Status));
  }
  _exit(WEXITSTATUS(Status));
}

void ignoreUserSignals() {
  signal(SIGUSR1, SIG_IGN);
  signal(SIGUSR2, SIG_IGN);
}

} // namespace specc
