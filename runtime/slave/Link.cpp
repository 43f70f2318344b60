#include "slave/Link.h"

#include "platform/Clone.h"
#include "transport/Channel.h"
#include "transport/Mpi.h"
#include "transport/Protocol.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace specc {
namespace {

class SocketLink final : public Link {
public:
  SocketLink() {
    fcntl(InheritedSocket, F_SETOWN, getpid());
    fcntl(InheritedSocket, F_SETFL, O_ASYNC);
  }

  void send(Message Outgoing) override {
    Master.send(std::move(Outgoing));
    while (!Master.flushed()) {
      pollfd Room{InheritedSocket, POLLOUT, 0};
      ::poll(&Room, 1, -1);
      Master.flush();
    }
  }

  std::optional<Message> poll() override {
    std::optional<Message> Next = Master.receive();
    if (!Next && Master.closed())
      return Message{};
    return Next;
  }

  Message wait() override {
    for (;;) {
      // The kernel raises no SIGIO for data that a blocked receive awaits.
      char First = 0;
      recv(InheritedSocket, &First, 1, MSG_PEEK);
      if (std::optional<Message> Next = poll())
        return std::move(*Next);
    }
  }

  bool signalsArrival() const override { return true; }

private:
  Channel Master{InheritedSocket};
};

class MpiLink final : public Link {
public:
  explicit MpiLink(std::unique_ptr<Mpi> Started) : Master(std::move(Started)) {
    prctl(PR_SET_TIMERSLACK, 1000);
  }

  void send(Message Outgoing) override { Master->send(std::move(Outgoing)); }

  std::optional<Message> poll() override { return Master->receive(); }

  Message wait() override {
    for (Seconds Start = now();;) {
      if (std::optional<Message> Next = poll())
        return std::move(*Next);
      Master->wait(now() - Start);
    }
  }

  bool signalsArrival() const override { return false; }

private:
  std::unique_ptr<Mpi> Master;
};

} // namespace

std::unique_ptr<Link> connectBySocket() { return std::make_unique<SocketLink>(); }

std::unique_ptr<Link> connectByMpi() {
  std::unique_ptr<Mpi> Started = Mpi::start();
  return Started ? std::make_unique<MpiLink>(std::move(Started)) : nullptr;
}

} // namespace specc
