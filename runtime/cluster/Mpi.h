// Messages over Open MPI.
//
// The library is loaded when needed and never in the program's process, so the
// program does not pay for it, meet its threads and signal handlers, or lose
// names such as MPI_Init to it. Blocking MPI calls spin, so only polls are used.
#ifndef SPECC_RUNTIME_CLUSTER_MPI_H
#define SPECC_RUNTIME_CLUSTER_MPI_H

#include "platform/Channel.h"
#include "platform/System.h"
#include "support/Message.h"

#include <memory>
#include <optional>

namespace specc {

class Mpi {
public:
  /// Null if MPI cannot start. Open MPI may end the process instead.
  static std::unique_ptr<Mpi> start();
  /// Finalizes, which waits for the other processes.
  ~Mpi();

  /// Starts processes, which become the peers.
  bool spawn(const std::string &Path, const char *Argument, unsigned Count);

  /// `Outgoing.Slave` is the peer's rank.
  void send(Message Outgoing);
  std::optional<Message> receive();
  bool flushed();
  /// Sleeps until a message may have come, `Also` is ready, or it is time to poll all the same.
  void wait(Seconds SinceTraffic, pollfd Also = {-1, 0, 0});

private:
  struct State;
  explicit Mpi(std::unique_ptr<State> Started);

  std::unique_ptr<State> Self;
};

/// How long to sleep between polls: briefly after traffic, longer when idle.
Seconds pollInterval(Seconds SinceTraffic);

/// The number of ranks that `mpirun` started, or 0 when it did not start us.
unsigned launchedRanks();

} // namespace specc

#endif
