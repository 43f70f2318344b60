#include "cluster/Companion.h"

#include "cluster/Directory.h"
#include "cluster/Mpi.h"
#include "cluster/MpiSettings.h"
#include "engine/Protocol.h"
#include "platform/Channel.h"
#include "platform/Clone.h"
#include "platform/Process.h"
#include "platform/Supervisor.h"

#include <cstdlib>

namespace specc {
namespace {

void relay(Channel &Master, Mpi &Slaves, int MemoryFile) {
  sharpenTimers();
  // Once the master has ended, nobody wants what slaves make of the answer.
  Directory Pages([&](Extent Range, char *Target) { readMemory(MemoryFile, Range, Target); });
  Seconds LastTraffic = now();
  while (!Master.closed()) {
    while (std::optional<Message> Down = Master.receive()) {
      if (Down->Kind != MessageKind::Changed)
        Slaves.send(std::move(*Down));
      else if (auto Blocks = decode<std::vector<Address>>(*Down); !Blocks.empty())
        Pages.forget(Blocks);
      else
        Pages.forgetAll();
      LastTraffic = now();
    }
    if (std::optional<Message> Up = Slaves.receive()) {
      if (Up->Kind == MessageKind::Fetch)
        Slaves.send(
            {MessageKind::Pages, Up->Slave, Pages.answer(Up->Slave, decode<PageRequest>(*Up))});
      else
        Master.send(std::move(*Up));
      LastTraffic = now();
      continue;
    }
    Master.flush();
    Slaves.wait(now() - LastTraffic, Master.interest());
  }

  for (unsigned Slave = 0; Slave < Slaves.slaveCount(); ++Slave)
    Slaves.send({MessageKind::Quit, Slave, {}});
}

} // namespace

int runRelay(unsigned Count, const char *Folder) {
  int Supervisor = parentProcessId();
  Channel Master(InheritedSocket);
  std::unique_ptr<Mpi> Slaves = Mpi::spawn(executablePath(), "--spawned", Count);
  if (!Slaves)
    std::_Exit(1);

  relay(Master, *Slaves, InheritedMemory);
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
  return forkAndServe([](int Socket, int Program) {
    Channel Master(Socket);
    int MemoryFile = openMemoryOf(Program);
    std::unique_ptr<Mpi> Slaves = Mpi::join(Mpi::Role::Master);
    if (!Slaves)
      return;
    // A launcher that does not suit the library leaves each rank in a world of its own.
    if (Slaves->ranks() > 1 && MemoryFile >= 0)
      Master.send(encode(MessageKind::Roster, Slaves->slaveCount()));
    else
      Master.close();
    relay(Master, *Slaves, MemoryFile);
  });
}

} // namespace specc
