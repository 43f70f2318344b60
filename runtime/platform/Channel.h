// Messages over a local stream socket. It blocks only when asked to, so a peer that has
// stopped cannot stop its owner.
#ifndef SPECC_RUNTIME_PLATFORM_CHANNEL_H
#define SPECC_RUNTIME_PLATFORM_CHANNEL_H

#include "platform/System.h"
#include "support/Message.h"

#include <deque>
#include <optional>
#include <poll.h>

namespace specc {

class Channel {
public:
  explicit Channel(int Socket);
  Channel(const Channel &) = delete;
  Channel &operator=(const Channel &) = delete;
  ~Channel() { close(); }

  /// Sends what fits now. The rest goes with later calls.
  void send(Message Outgoing);
  void flush();
  bool flushed() const { return Queue.empty(); }

  /// The next message, if all of it has arrived.
  std::optional<Message> receive();

  void awaitSent();
  /// Raises no interrupt for what it awaits.
  void awaitArrival() const;
  void interruptOnArrival() const;

  bool closed() const { return Socket < 0; }
  void close();

  /// What to wait for before calling `receive` and `flush` again.
  pollfd interest() const;

private:
  struct Header {
    MessageKind Kind;
    uint32_t Slave;
    uint64_t Size;
  };

  bool fill(char *Target, size_t Size, size_t &Filled);

  int Socket;
  std::deque<Message> Queue;
  size_t Sent = 0;
  Header IncomingHeader{};
  size_t HeaderFilled = 0;
  Bytes IncomingBody;
  size_t BodyFilled = 0;
};

/// All of this process's.
std::vector<int> openDescriptors();

/// Sleeps until a channel needs attention, or at most `Limit`.
void waitFor(std::span<pollfd> Interests, Seconds Limit);

} // namespace specc

#endif
