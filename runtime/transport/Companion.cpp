#include "transport/Companion.h"

#include "transport/Channel.h"
#include "transport/Mpi.h"
#include "transport/Pages.h"
#include "transport/Protocol.h"

#include <csignal>
#include <cstdlib>
#include <ftw.h>
#include <sys/prctl.h>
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
    pollfd Interest = Master.interest();
    waitFor({&Interest, 1}, pollInterval(now() - LastTraffic));
  }

  for (unsigned Slave = 0; Slave < Count; ++Slave)
    Slaves.send({MessageKind::Quit, FirstRank + Slave, {}});
  for (Seconds Limit = now() + 1; !Slaves.flushed() && now() < Limit;) {
    Slaves.receive();
    usleep(200);
  }
}

/// Defaults for an Open MPI that nobody launched. The user's own settings win.
void configureMpi(const char *Folder, const char *HostFile) {
  auto Default = [](const char *Name, const char *Value) { setenv(Name, Value, 0); };
  Default("OMPI_ALLOW_RUN_AS_ROOT", "1");
  Default("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  Default("OMPI_MCA_pml", "ob1");
  Default("OMPI_MCA_btl", "self,tcp");
  Default("OMPI_MCA_rmaps_base_oversubscribe", "1");
  Default("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
  Default("OMPI_MCA_hwloc_base_binding_policy", "none");
  Default("OMPI_MCA_mpi_yield_when_idle", "0");
  Default("OMPI_MCA_orte_enable_recovery", "1");
  // A large message then needs no second poll by a sender that is computing.
  Default("OMPI_MCA_btl_tcp_eager_limit", "4194304");
  Default("OMPI_MCA_btl_tcp_max_send_size", "4194304");
  // Concurrent launches race on a common temporary folder.
  Default("OMPI_MCA_orte_tmpdir_base", Folder);
  Default("PRTE_MCA_prte_tmpdir_base", Folder);
  if (*HostFile != '\0') {
    Default("OMPI_MCA_orte_default_hostfile", HostFile);
    Default("PRTE_MCA_prte_default_hostfile", HostFile);
  } else {
    Default("OMPI_MCA_btl_tcp_if_include", "lo");
    Default("OMPI_MCA_oob_tcp_if_include", "lo");
    Default("OMPI_MCA_plm_rsh_agent", "false");
  }
}

int spawnAndRelay(unsigned Count) {
  Channel Master(InheritedSocket);
  std::unique_ptr<Mpi> Slaves = Mpi::start();
  if (!Slaves || !Slaves->spawn(executablePath(), "--spawned", Count))
    _exit(1);
  relay(Master, *Slaves, InheritedMemoryFile, 0, Count);
  return 0;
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

int runSpawningCompanion(unsigned Slaves, const char *HostFile) {
  setsid(); // Signals for the program must not cut the clean-up short.
  const char *Temporary = std::getenv("TMPDIR");
  std::string Folder = std::string(Temporary ? Temporary : "/tmp") + "/specc.XXXXXX";
  if (!mkdtemp(Folder.data()))
    return 1;
  configureMpi(Folder.c_str(), HostFile);
  pid_t Relay = fork();
  if (Relay == 0)
    _exit(spawnAndRelay(Slaves));
  if (Relay > 0)
    supervise(Relay);
  shutdown(InheritedSocket, SHUT_RDWR); // MPI's daemon may have inherited it.
  removeTree(Folder.c_str());
  return 0;
}

int forkProgramFromLaunchedCompanion(int MemoryFile) {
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
    relay(Master, *Slaves, MemoryFile, 1, launchedRanks() - 1);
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
