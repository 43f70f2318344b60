// The master's slaves, whether they are clones of it or ranks behind the
// companion.
#ifndef SPECC_RUNTIME_CLUSTER_CLUSTER_H
#define SPECC_RUNTIME_CLUSTER_CLUSTER_H

#include "cluster/ChildTaskRouter.h"
#include "cluster/Journal.h"
#include "engine/Engine.h"
#include "memory/AddressSpace.h"
#include "platform/Channel.h"
#include "support/Settings.h"

#include <memory>

namespace specc {

class Cluster final : public SlaveLink {
public:
  /// How many slaves a region starts with.
  enum class Demand : uint8_t { One, All, AllBesideMaster };

  explicit Cluster(const Settings &Config) : Config(Config) {}

  /// Under a launcher, whose ranks already exist.
  void adoptLaunched(int CompanionSocket);
  bool isRemote() const { return Launched || !Config.SharedMemory || !Config.HostFile.empty(); }
  /// Local slaves leave proven loops to the pool.
  bool takesUntrackedTasks() const { return isRemote() && Config.Mode != Policy::Always; }

  /// Starts the slaves if need be, and waits at most that long for those that have
  /// not answered. Whether enough of them can take tasks.
  bool ready(Seconds Patience);
  bool haveAllAnswered() const { return count(Member::State::Starting) == 0; }
  /// No slave will ever come.
  bool hasFailed() const { return Failed; }
  void fail(const std::string &Why);
  const std::string &failure() const { return Failure; }
  /// Lets the slaves go. Others can be started later.
  void disband();
  void clearDirectory();
  unsigned everAnswered() const { return MostAnswered; }
  const Traffic &traffic() const { return Carried; }

  AddressSpace Space;
  Scheduler Schedule;
  /// At most this many changed lines travel with a task. 0: the journal chooses.
  size_t CombinedLines = 0;

  /// What the master must spend before local slaves can start on a region.
  Seconds costOfStarting() const;
  /// Each slave gets it before its next task. `Length`: a guess.
  void beginRegion(FloatModes Modes, std::vector<InputWindow> Windows, Seconds Length,
                   Demand Needed);
  /// Lets clones drop their snapshots, which would come to double the program's memory.
  void endRegion();
  /// Slaves see these committed writes from their next task on.
  void publish(std::span<const Patch> Writes);
  /// Only for local slaves.
  void publishPages(Extent Written);

  void start(unsigned Slave, TaskRequest &Request) override;
  void cancel(unsigned Slave, TaskId Attempt) override;
  /// A slave that stays silent is given up.
  void check(unsigned Slave, TaskId Attempt) override;
  std::optional<Message> receive() override;
  void wait(Seconds Limit) override;
  std::optional<Progress> hurry(unsigned Slave, TaskId Attempt) override;
  void complete(unsigned Slave, const TaskRequest &Request, TaskResult &Result) override;
  Seconds fetchTime() const override { return Carried.Waited / std::max(MostAnswered, 1U); }
  Address takeLogSlot(unsigned Slave) override;
  void freeLogSlot(Address Slot) override { LogSlots.erase(Slot); }

  void send(unsigned Slave, Message Outgoing);
  /// Lets sub-masters use the slaves that have no task. `MasterWorks`: one core is taken.
  void lendIdleSlaves(bool MasterWorks) {
    Router.advertise(Config.Submasters.value_or(Config.Slaves), MasterWorks ? 1 : 0);
  }

private:
  struct Member {
    enum class State : uint8_t { Starting, Ready, Resting, Lost };

    State Now = State::Starting;
    bool KnowsRegion = false;
    /// Not 0: since when it has owed an answer.
    Seconds AskedAt = 0;
    /// The same for an answer that it owes even if its task is cancelled.
    Seconds StoppedAt = 0;
    Journal::Mark Updated = 0;
    uint64_t AreasVersion = 0;
    bool HoldsView = false;
    /// Of a clone: its locale, and whether it should give way to a new one.
    std::string Locale;
    bool Yields = false;
    bool IsWorn = false;
    /// The one that it replaced was still running.
    bool HasDouble = false;
  };

  /// The first slave of a host, whose cache all there use.
  struct Host {
    unsigned First = 0;
    HostCache::Handle Cache;
    bool IsShared = false;
  };

  void launchCompanion();
  void shareCache(unsigned Slave, const SlaveIdentity &Theirs);
  void enlistClones();
  bool needsClone(unsigned Slave) const;
  void makeClones(unsigned Slave);
  void cloneIfDue(unsigned Slave);
  Seconds costOfCloning() const;
  bool handle(Message &Arrived);
  void noteRoster(unsigned Count);
  void greet(unsigned Slave, const SlaveIdentity &Theirs);
  void refuse(unsigned Slave, const std::string &Why);
  void lose(unsigned Slave);
  size_t count(Member::State Wanted) const;

  const Settings &Config;
  ChildTaskRouter Router{*this, Schedule};
  bool Launched = false;
  bool Failed = false;
  unsigned MostAnswered = 0;
  Seconds StartedAt = 0;
  Seconds HurriedAt = 0;
  std::optional<SlaveIdentity> Identity;
  std::string Failure;
  RegionStart Region;
  Seconds RegionLength = 0;
  Demand RegionNeeds = Demand::One;
  uint32_t CommitCount = 0;
  std::optional<Message> FromHere;
  std::set<Address> LogSlots;
  uint64_t LongestLog = 0;
  Journal Commits;
  /// The companion knows of the commits up to this one.
  Journal::Mark Announced = 0;
  Traffic Carried;
  std::vector<Member> Members;
  std::map<std::string, Host> Hosts;
  /// One for each slave, or one to the companion for all.
  std::vector<std::unique_ptr<Channel>> Channels;
};

} // namespace specc

#endif
