// The messages that the members of a team send each other.
#ifndef SPECC_RUNTIME_SLAVE_TEAMLINK_H
#define SPECC_RUNTIME_SLAVE_TEAMLINK_H

#include "engine/Protocol.h"

#include <deque>
#include <functional>

namespace specc {

/// The other slaves, as a slave that is running a task reaches them.
class Peers {
public:
  virtual void sendTo(unsigned Slave, Message Outgoing) = 0;
  /// For that team. It ends the task if the master cancels it meanwhile.
  virtual std::optional<Message> receiveFor(TaskId Team, bool Waits) = 0;
  /// Less what fetching the master's memory has taken.
  virtual Seconds processorTime() const = 0;
  virtual Seconds fetchTime() const = 0;

protected:
  ~Peers() = default;
};

struct TeamMessage {
  enum Topic : uint8_t {
    Plan,   ///< Down the tree. `Body`: a SweepPlan. `Memory`: what the leader has written.
    Report, ///< Up the tree. `Body`: the outcomes of a subtree's chunks.
    Border, ///< `Memory` that the receiver will need in this sweep.
    Request,
    /// The same from inside a chunk, which is likely to need it in later sweeps too.
    RequestOfChunk,
    Reply,
  };

  TaskId Team = 0;
  Topic About = Plan;
  unsigned From = 0;
  uint64_t Sweep = 0;
  /// A request has only its places.
  Contents Memory;
  Bytes Body;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Team, Self.About, Self.From, Self.Sweep, Self.Memory, Self.Body);
  }
};

class TeamLink {
public:
  TeamLink(Peers &Others, const TaskRequest &Request)
      : Others(Others), Members(Request.Team), Self(Request.Member), Id(Request.Leader) {}

  unsigned self() const { return Self; }
  unsigned size() const { return Members.size(); }
  unsigned parent() const;
  std::vector<unsigned> children() const;

  /// As of the present sweep.
  void send(unsigned Member, TeamMessage Outgoing);
  /// Serves requests meanwhile.
  TeamMessage await(TeamMessage::Topic About, uint64_t OfSweep);
  /// Only serves them.
  void attend();

  /// The last that this member has begun. Requests of a later one wait.
  uint64_t Sweep = 0;
  std::function<void(const TeamMessage &)> Serve;

private:
  bool receive(bool Waits);

  Peers &Others;
  /// Their numbers as slaves.
  std::vector<unsigned> Members;
  unsigned Self;
  TaskId Id;
  std::deque<TeamMessage> Inbox;
};

} // namespace specc

#endif
