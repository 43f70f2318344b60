// The master's slaves, whether they are processes on its host or ranks behind the
// companion.
#ifndef SPECC_RUNTIME_MASTER_CLUSTER_H
#define SPECC_RUNTIME_MASTER_CLUSTER_H

#include "memory/SharedSpace.h"
#include "support/Settings.h"
#include "transport/Channel.h"
#include "transport/Protocol.h"

#include "master/Brokerage.h"
#include "master/Journal.h"
#include <memory>

namespace specc {

class Cluster {
public:
  Cluster(const Settings &Config, SharedSpace &Space, Scheduler &Schedule)
      : Config(Config), Space(Space), Schedule(Schedule) {}

  /// Under `mpirun`, whose ranks already exist.
  void adoptLaunched(int CompanionSocket);
  bool isRemote() const { return Launched || !Config.SharedMemory || !Config.HostFile.empty(); }

  /// Starts the slaves if need be, and waits at most that long for those that have
  /// not answered. Whether enough of them can take tasks.
  bool ready(Seconds Patience);
  /// No slave will ever come.
  bool hasFailed() const { return Failed; }
  void fail(const std::string &Why);
  /// Lets the slaves go. Others can be started later.
  void disband();
  unsigned everAnswered() const { return MostAnswered; }

  /// At most this many changed lines travel with a task. 0: the journal chooses.
  size_t CombinedLines = 0;

  /// Each slave gets it before its next task.
  void beginRegion(FloatModes Modes, std::vector<InputWindow> Windows);
  /// Remote slaves get these committed writes with their next task.
  void publish(std::span<const Patch> Writes);
  void start(unsigned Slave, TaskRequest &Request);
  void cancel(unsigned Slave, TaskId Attempt);
  /// Asks for progress. A slave that stays silent is given up.
  void check(unsigned Slave);

  void send(unsigned Slave, Message Outgoing);
  /// Lets sub-masters use the slaves that have no task. `MasterWorks`: one core is taken.
  void lendIdleSlaves(bool MasterWorks) {
    Broker.advertise(Config.Submasters.value_or(Config.Slaves), MasterWorks ? 1 : 0);
  }

  /// The next forecast, progress report or result that has arrived.
  std::optional<Message> receive();
  void wait(Seconds Limit);

private:
  struct Member {
    enum class State : uint8_t { Starting, Ready, Lost };

    State Now = State::Starting;
    bool KnowsRegion = false;
    /// Not 0: since when it has owed an answer.
    Seconds AskedAt = 0;
    Journal::Mark Updated = 0;
  };

  void launchSlaves();

  void greet(unsigned Slave, const SlaveIdentity &Theirs);
  void lose(unsigned Slave);
  size_t count(Member::State Wanted) const;

  const Settings &Config;
  SharedSpace &Space;
  Scheduler &Schedule;
  Brokerage Broker{*this, Schedule};
  bool Launched = false;
  bool Failed = false;
  unsigned MostAnswered = 0;
  Seconds StartedAt = 0;
  std::optional<SlaveIdentity> Identity;
  Message Region;
  Journal Commits;
  std::vector<Member> Members;
  /// One for each slave, or one to the companion for all.
  std::vector<std::unique_ptr<Channel>> Channels;
};

} // namespace specc

#endif
