#include "cluster/Companion.h"

#include "cluster/Mpi.h"
#include "cluster/MpiSettings.h"
#include "cluster/Pages.h"
#include "engine/Protocol.h"
#include "platform/Channel.h"
#include "platform/Clone.h"
#include "platform/Process.h"
#include "platform/Supervisor.h"

#include <cstdlib>

namespace specc {
namespace {

Message pagesFor(const Message &Request, int MemoryFile) {
  std::optional<Bytes> Changed = changedPages(decode<PageRequest>(Request), MemoryFile);
  if (!Changed)
    std::_Exit(1);
  return {MessageKind::Pages, Request.Slave, std::move(*Changed)};
}

void relay(Channel &Master, Mpi &Slaves, int MemoryFile, unsigned FirstRank, unsigned Count) {
  sharpenTimers();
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
    sleepMicroseconds(200);
  }
}

} // namespace

int runRelay(unsigned Count, const char *Folder) {
  int Supervisor = parentProcessId();
  Channel Master(InheritedSocket);
  std::unique_ptr<Mpi> Slaves = Mpi::start();
  if (!Slaves || !Slaves->spawn(executablePath(), "--spawned", Count))
    std::_Exit(1);

  relay(Master, *Slaves, InheritedMemory, 0, Count);
  endWithinSeconds(TeardownSeconds);
  if (parentProcessId() != Supervisor)
    removeTree(Folder);
  return 0;
}

int runSpawningCompanion(const char *Slaves, const char *HostFile) {
  return supervise([&](const std::string &Folder) -> std::vector<std::string> {
    if (!configureMpi(Folder.c_str(), HostFile))
      return {};
    return {executablePath(), "--relay", Slaves, Folder};
  });
}

int forkProgramFromLaunchedCompanion() {
  std::unique_ptr<Mpi> Slaves;
  auto Serve = [&](int Socket, int Program) {
    Channel Master(Socket);
    Slaves = Mpi::start();
    if (Slaves)
      relay(Master, *Slaves, openMemoryOf(Program), 1, launchedRanks() - 1);
  };
  return forkAndServe(Serve, [&] { Slaves.reset(); });
}

} // namespace specc
