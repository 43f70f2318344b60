#include "transport/Companion.h"

#include "platform/Clone.h"
#include "transport/Channel.h"
#include "transport/Mpi.h"
#include "transport/MpiSettings.h"
#include "transport/Pages.h"
#include "transport/Protocol.h"

#include <csignal>
#include <cstdlib>
#include <ftw.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace specc {
namespace {

/// MPI gives no notice of a dead rank, so waiting for one needs a limit.
constexpr unsigned TeardownSeconds = 2;

Message pagesFor(const Message &Request, int MemoryFile) {
  std::optional<Bytes> Changed = changedPages(decode<PageRequest>(Request), MemoryFile);
  if (!Changed)
    _exit(1);
  return {MessageKind::Pages, Request.Slave, std::move(*Changed)};
}

void relay(Channel &Master, Mpi &Slaves, int MemoryFile, unsigned FirstRank, unsigned Count) {
  prctl(PR_SET_TIMERSLACK, 1000);
  Seconds LastTraffic = now();
  while (!Master.closed()) {
    while (std::optional<Message> Down = Master.receive()) {
      Down->Slave += FirstRank;
      Slaves.send(std::move(*Down));
      LastTraffic = now();
    }
    while (std::optional<Message> Up = Slaves.receive()) {
      if (Up->Kind == MessageKind::Fetch) {
        Slaves.send(pagesFor(*Up, MemoryFile));
      } else {
        Up->Slave -= FirstRank;
        Master.send(std::move(*Up));
      }
      LastTraffic = now();
    }
    Master.flush();
    Slaves.wait(now() - LastTraffic, Master.interest());
  }

  for (unsigned Slave = 0; Slave < Count; ++Slave)
    Slaves.send({MessageKind::Quit, FirstRank + Slave, {}});
  for (Seconds Limit = now() + 1; !Slaves.flushed() && now() < Limit;) {
    Slaves.receive();
    usleep(200);
  }
}

void removeTree(const char *Folder) {
  nftw(
      Folder,
      [](const char *Path, const struct stat *, int, FTW *) {
        remove(Path);
        return 0;
      },
      16, FTW_DEPTH | FTW_PHYS);
}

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

/// Waits for the relay to end, and ends it if it outlives the master, as it does
/// when MPI hangs.
void supervise(pid_t Relay) {
  Seconds Limit = 0;
  while (waitpid(Relay, nullptr, WNOHANG) == 0) {
    pollfd Hangup{InheritedSocket, POLLRDHUP, 0};
    if (Limit != 0)
      usleep(10000);
    else if (poll(&Hangup, 1, 50) > 0)
      Limit = now() + TeardownSeconds;
    if (Limit != 0 && now() > Limit)
      kill(Relay, SIGKILL);
  }
}

} // namespace

int runRelay(unsigned Count, const char *Folder) {
  pid_t Supervisor = getppid();
  Channel Master(InheritedSocket);
  std::unique_ptr<Mpi> Slaves = Mpi::start();
  if (!Slaves || !Slaves->spawn(executablePath(), "--spawned", Count))
    _exit(1);

  relay(Master, *Slaves, InheritedMemory, 0, Count);
  alarm(TeardownSeconds);
  if (getppid() != Supervisor)
    removeTree(Folder);
  return 0;
}

int runSpawningCompanion(const char *Slaves, const char *HostFile) {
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
  pid_t Relay = configureMpi(Folder.c_str(), HostFile) ? fork() : -1;
  if (Relay == 0) {
    std::string Self = executablePath();
    sigset_t None;
    sigemptyset(&None);
    sigprocmask(SIG_SETMASK, &None, nullptr);
    execl(Self.c_str(), Self.c_str(), "--relay", Slaves, Folder.c_str(), nullptr);
    _exit(1);
  }
  if (Relay > 0)
    supervise(Relay);
  shutdown(InheritedSocket, SHUT_RDWR); // MPI's daemon may have inherited it.
  endOrphans();
  removeTree(Folder.c_str());
  return 0;
}

int forkProgramFromLaunchedCompanion() {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return -1;
  pid_t Program = fork();
  if (Program <= 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(Ends[0]);
    return hideDescriptor(Ends[1]);
  }

  close(Ends[1]);
  Channel Master(Ends[0]);
  std::unique_ptr<Mpi> Slaves = Mpi::start();
  if (Slaves)
    relay(Master, *Slaves, openMemoryOf(Program), 1, launchedRanks() - 1);
  Master.close();
  int Status = 0;
  while (waitpid(Program, &Status, 0) < 0 && errno == EINTR)
    ;
  Slaves.reset();
  if (WIFSIGNALED(Status)) {
    signal(WTERMSIG(Status), SIG_DFL);
    raise(WTERMSIG(Status));
  }
  _exit(WEXITSTATUS(Status));
}

} // namespace specc
