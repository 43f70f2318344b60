#include "slave/Link.h"

#include "cluster/Mpi.h"
#include "engine/Protocol.h"
#include "platform/Channel.h"
#include "platform/Clone.h"
#include "platform/Process.h"

namespace specc {
namespace {

class SocketLink final : public Link {
public:
  SocketLink() { Master.interruptOnArrival(); }

  void send(Message Outgoing) override {
    Master.send(std::move(Outgoing));
    Master.awaitSent();
  }

  std::optional<Message> poll() override {
    std::optional<Message> Next = Master.receive();
    if (!Next && Master.closed())
      return Message{};
    return Next;
  }

  Message wait() override {
    for (;;) {
      Master.awaitArrival();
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
  explicit MpiLink(std::unique_ptr<Mpi> Started) : Master(std::move(Started)) { sharpenTimers(); }

  void send(Message Outgoing) override {
    Outgoing.Slave = ToMaster;
    Master->send(std::move(Outgoing));
  }

  std::optional<Message> poll() override { return Master->receive(); }

  Message wait() override {
    for (Seconds Start = now();;) {
      if (std::optional<Message> Next = poll())
        return std::move(*Next);
      Master->wait(now() - Start);
    }
  }

  bool isSending() override { return !Master->flushed(); }
  bool signalsArrival() const override { return false; }

private:
  std::unique_ptr<Mpi> Master;
};

} // namespace

std::unique_ptr<Link> connectBySocket() { return std::make_unique<SocketLink>(); }

std::unique_ptr<Link> connectByMpi(std::unique_ptr<Mpi> Started) {
  return std::make_unique<MpiLink>(std::move(Started));
}

} // namespace specc
