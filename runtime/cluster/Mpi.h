// Messages between a master and its slaves, and among those, over MPI.
//
// The library is never loaded in the program's process, so the program does not pay for it, meet
// its threads and signal handlers, or lose names such as MPI_Init to it. Blocking MPI calls spin,
// so only polls are used.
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
  enum class Role : uint8_t { Master, Slave };

  /// Takes a place among the ranks of a launcher or a spawn. The slaves serve the first master.
  /// Null if MPI cannot start, though it may end the process instead.
  static std::unique_ptr<Mpi> join(Role Own);
  /// As a master that nobody has launched: starts that many slaves.
  static std::unique_ptr<Mpi> spawn(const std::string &Path, const char *Argument, unsigned Count);
  /// Finalizes, which waits for the other processes.
  ~Mpi();

  /// All processes that MPI knows of.
  unsigned ranks() const;
  /// Of a master: how many serve it.
  unsigned slaveCount() const;
  bool hasMaster() const;
  bool wasLaunched() const;

  /// `Slave` is the other end: a slave's number, or `ToMaster`.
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

} // namespace specc

#endif
