// A slave's connection to its master.
#ifndef SPECC_RUNTIME_SLAVE_LINK_H
#define SPECC_RUNTIME_SLAVE_LINK_H

#include "support/Message.h"

#include <memory>
#include <optional>

namespace specc {

class Mpi;

class Link {
public:
  virtual ~Link() = default;

  virtual void send(Message Outgoing) = 0;
  /// A master that has gone reads as Quit.
  virtual std::optional<Message> poll() = 0;
  virtual Message wait() = 0;
  /// What was sent needs further polls to leave.
  virtual bool isSending() { return false; }
  /// Whether SIGIO announces messages. If not, a timer must look for them.
  virtual bool signalsArrival() const = 0;
};

std::unique_ptr<Link> connectBySocket();
std::unique_ptr<Link> connectByMpi(std::unique_ptr<Mpi> Started);

} // namespace specc

#endif
