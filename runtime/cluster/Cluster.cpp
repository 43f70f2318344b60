#include "cluster/Cluster.h"

#include "cluster/Mpi.h"
#include "memory/CommitClock.h"
#include "memory/Mailbox.h"
#include "platform/Clone.h"
#include "platform/Image.h"
#include "platform/Launch.h"
#include "platform/Mappings.h"
#include "slave/Parcels.h"
#include "slave/Slave.h"
#include "slave/Task.h"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <utility>

namespace specc {
namespace {

/// MPI reports neither a spawn that hangs nor a rank that dies.
constexpr Seconds LongestRemoteStart = 20;
constexpr Seconds StartPerSlave = 0.1;
constexpr Seconds LongestSilence = 3;

std::string slavePath() {
  std::string Master = executablePath();
  return Master.substr(0, Master.rfind('/') + 1) + specc_program_v1.slave_path;
}

} // namespace

void Cluster::adoptLaunched(int CompanionSocket) {
  Launched = true;
  StartedAt = now();
  Members.resize(Config.Slaves);
  Channels.push_back(std::make_unique<Channel>(CompanionSocket));
}

void Cluster::launchCompanion() {
  StartedAt = now();
  Members.resize(Config.Slaves);
  int Socket = launch({slavePath(), "--companion", std::to_string(Config.Slaves), Config.HostFile});
  if (Socket < 0)
    return fail("cannot start " + slavePath() + ": " + std::strerror(errno));
  Channels.push_back(std::make_unique<Channel>(Socket));
}

/// A clone is made only when it gets a task, so one that was lost can always be had again.
void Cluster::enlistClones() {
  Members.resize(Config.Slaves);
  while (Channels.size() < Members.size())
    Channels.push_back(std::make_unique<Channel>(-1));
  for (unsigned Slave = 0; Slave < Members.size(); ++Slave)
    if (std::exchange(Members[Slave].Now, Member::State::Ready) != Member::State::Ready)
      Schedule.addSlave(Slave);
  MostAnswered = Config.Slaves;
}

Seconds Cluster::costOfCloning() const {
  constexpr Seconds Fixed = 0.3e-3;
  // For the page tables, and for the master's faults on the share of its pages that it writes
  // again.
  constexpr Seconds PerByte = 50e-12;
  return Fixed + PerByte * double(residentBytes());
}

Seconds Cluster::costOfStarting() const {
  return isRemote() || (!Channels.empty() && !Channels.front()->closed()) ? 0 : costOfCloning();
}

/// An old clone can fetch what it needs, but not what lies among a library's variables.
bool Cluster::needsClone(unsigned Slave) const {
  constexpr double NegligibleShare = 0.01;
  const Member &Old = Members[Slave];
  if (Channels[Slave]->closed())
    return true;
  if (!Router.isIdle(Slave))
    return false;
  return Old.IsWorn ||
         (!Old.KnowsRegion &&
          (Old.Locale != Region.Locale || (Old.Yields && !Region.Yields) ||
           !image().UsesGlibcMalloc || costOfCloning() < NegligibleShare * RegionLength));
}

void Cluster::makeClones(unsigned Slave) {
  std::vector<unsigned> Wanted{Slave};
  for (unsigned Other = 0; RegionNeeds != Demand::One && Other < Members.size(); ++Other)
    if (Other != Slave && !Members[Other].KnowsRegion && Router.isIdle(Other) &&
        Members[Other].Now == Member::State::Ready)
      Wanted.push_back(Other);
  Space.noteChange();
  Snapshot Taken{Space.areas(), Space.inherited()};
  std::vector<int> Sockets =
      cloneSlaves(Wanted.size(), Space.sharedMappings(), [Taken] { runLocalSlave(Taken); });
  if (Sockets.empty())
    return fail(std::string("the kernel refuses a snapshot: ") + std::strerror(errno));
  // A clone keeps each page that it has touched, and the old contents of those that the master has.
  constexpr size_t AlwaysAllowed = 16 * MiB;
  constexpr size_t Share = 8;
  Region.MostOwnBytes = std::max(AlwaysAllowed, residentBytes() / Share / Members.size());
  Region.Commits = CommitCount;
  for (size_t Index = 0; Index < Wanted.size(); ++Index) {
    Channels[Wanted[Index]] = std::make_unique<Channel>(Sockets[Index]);
    Members[Wanted[Index]] = {.Now = Member::State::Ready,
                              .KnowsRegion = true,
                              .AreasVersion = Space.version(),
                              .HoldsView = true,
                              .Locale = Region.Locale,
                              .Yields = Region.Yields,
                              // Its socket is closed by now, so the old one starts no further task.
                              .HasDouble = Mailbox::of(Wanted[Index]).Busy != 0};
    send(Wanted[Index], encode(MessageKind::Begin, Region));
  }
}

size_t Cluster::count(Member::State Wanted) const {
  return std::ranges::count(Members, Wanted, &Member::Now);
}

bool Cluster::ready(Seconds Patience) {
  if (!Failed && !Space.prepare(isRemote() ? 1 : Config.Slaves))
    fail(std::string("cannot reserve the address space that slaves need: ") + std::strerror(errno));
  if (!Failed && !isRemote())
    enlistClones();
  else if (!Failed && Members.empty())
    launchCompanion();
  if (!Members.empty() && Members.back().Now == Member::State::Resting) {
    Members.back().Now = Member::State::Ready;
    Schedule.addSlave(Members.size() - 1);
  }
  for (Seconds Limit = now() + Patience; !Failed; wait(std::min(Limit - now(), 0.1))) {
    while (receive()) // Left over from the last region.
      ;
    if (count(Member::State::Starting) == 0 || now() >= Limit)
      break;
  }
  if (!Failed && count(Member::State::Lost) == Members.size()) {
    if (MostAnswered == 0)
      fail("MPI could not start the slaves");
    Failed = true;
  }
  return !Failed && count(Member::State::Ready) >= (Config.forced() ? 1 : 2);
}

void Cluster::fail(const std::string &Why) {
  // The user who names remote slaves expects them. Otherwise the output must not show it.
  if (!Failed && isRemote())
    warn(Why + "; running sequentially");
  Failure = Failed ? Failure : Why;
  disband();
  Failed = true;
}

void Cluster::disband() {
  for (unsigned Slave = 0; Slave < Members.size(); ++Slave) {
    Schedule.loseSlave(Slave);
    Router.noteLoss(Slave);
  }
  Members.clear();
  Hosts.clear();
  Channels.clear();
  Failed |= Launched;
}

/// The other ranks may be programs in their own right, and then nothing is amiss.
void Cluster::noteRoster(unsigned Count) {
  Members.resize(Count);
  if (Count == 0) {
    Failure = "none of the launcher's ranks is a slave";
    disband();
  }
}

void Cluster::greet(unsigned Slave, const SlaveIdentity &Theirs) {
  if (!Identity)
    Identity = SlaveIdentity::ofThisProcess();
  std::string Name = "slave " + std::to_string(Slave) + " on " + Theirs.Host.data();
  if (Theirs.BuildId != Identity->BuildId)
    return fail(Name + " is from another build");
  if (Theirs.MathFingerprint != Identity->MathFingerprint) {
    warn(Name + " is not used: its maths library gives other results");
    return lose(Slave);
  }
  Members[Slave].Now = Member::State::Ready;
  Schedule.addSlave(Slave);
  MostAnswered = std::max<unsigned>(MostAnswered, count(Member::State::Ready));
  if (Config.SharedMemory && Theirs.Cache.File >= 0)
    shareCache(Slave, Theirs);
}

void Cluster::shareCache(unsigned Slave, const SlaveIdentity &Theirs) {
  auto [Entry, IsFirst] = Hosts.try_emplace(Theirs.Host.data(), Slave, Theirs.Cache);
  if (IsFirst)
    return;
  Host &Known = Entry->second;
  send(Slave, encode(MessageKind::Share, Known.Cache));
  if (!std::exchange(Known.IsShared, true))
    send(Known.First, encode(MessageKind::Share, Known.Cache));
}

void Cluster::refuse(unsigned Slave, const std::string &Why) {
  lose(Slave);
  if (!isRemote() || count(Member::State::Lost) == Members.size())
    fail("a slave " + Why);
}

void Cluster::lose(unsigned Slave) {
  Members[Slave] = {Member::State::Lost};
  Schedule.loseSlave(Slave);
  Router.noteLoss(Slave);
  if (!isRemote())
    Channels[Slave]->close();
}

void Cluster::send(unsigned Slave, Message Outgoing) {
  if (Slave >= Members.size() || Members[Slave].Now != Member::State::Ready)
    return;
  Outgoing.Slave = Slave;
  Carried.ThroughMaster += isRemote() ? Outgoing.Body.size() : 0;
  Channels[isRemote() ? 0 : Slave]->send(std::move(Outgoing));
}

void Cluster::beginRegion(FloatModes Modes, std::vector<InputWindow> Windows, Seconds Length,
                          Demand Needed) {
  Region = {Modes,
            std::move(Windows),
            std::setlocale(LC_ALL, nullptr),
            image().UsesGlibcMalloc,
            Needed == Demand::AllBesideMaster && !Config.forced() && !isRemote(),
            CommitCount,
            Region.MostOwnBytes};
  RegionLength = Length;
  RegionNeeds = Needed;
  // A launcher or a host file has given the master a core of its own.
  if (Needed == Demand::AllBesideMaster && !Launched && Config.HostFile.empty() &&
      Members.size() > 1 && Members.back().Now == Member::State::Ready) {
    Members.back().Now = Member::State::Resting; // Until the next region.
    Schedule.loseSlave(Members.size() - 1);
  }
  for (Member &Each : Members)
    Each.KnowsRegion = false;
  Commits.clear();
  Announced = Commits.latest();
  clearDirectory();
  Space.noteChange();
  if (!Space.fitsShadow())
    fail("the program's memory lies where slaves cannot track it");
}

void Cluster::clearDirectory() {
  if (isRemote() && !Channels.empty())
    Channels.front()->send(encode(MessageKind::Changed, std::vector<Address>()));
}

void Cluster::endRegion() {
  if (std::exchange(LongestLog, 0) > 2 * TaskSizer::UsualLog)
    Space.releaseLogs();
  for (unsigned Slave = 0; Slave < Members.size() && !isRemote(); ++Slave)
    if (Router.isIdle(Slave) && std::exchange(Members[Slave].HoldsView, false)) {
      Members[Slave].KnowsRegion = false;
      send(Slave, {MessageKind::End, Slave, {}});
    }
}

void Cluster::publish(std::span<const Patch> Writes) {
  if (isRemote())
    return Commits.note(Writes);
  ++CommitCount;
  for (const Patch &Write : Writes)
    for (size_t Offset = 0; Offset < Write.size(); Offset += PageSize)
      lastCommitTo(Write.Line + Offset).store(CommitCount, std::memory_order_release);
}

void Cluster::publishPages(Extent Written) {
  ++CommitCount;
  for (Address Page = Written.Begin; Page < Written.End; Page += PageSize)
    lastCommitTo(Page).store(CommitCount, std::memory_order_release);
}

void Cluster::cloneIfDue(unsigned Slave) {
  if (Slave < Members.size() && !isRemote() && needsClone(Slave))
    makeClones(Slave);
}

Address Cluster::takeLogSlot(unsigned Slave) {
  cloneIfDue(Slave);
  if (Slave >= Members.size() || isRemote() || Members[Slave].HasDouble)
    return 0;
  for (size_t Slot = 0; Slot < layout::LogSlotsPerSlave; ++Slot)
    if (Address Where =
            layout::Logs + (Slave * layout::LogSlotsPerSlave + Slot) * layout::LogSlotSize;
        LogSlots.insert(Where).second)
      return Where;
  return 0;
}

void Cluster::start(unsigned Slave, TaskRequest &Request) {
  if (Slave == Here) {
    FromHere = encode(MessageKind::Result, runTaskHere(Request, Region, Space.areas()));
    return;
  }
  cloneIfDue(Slave);
  if (Slave >= Members.size())
    return;
  Member &Taker = Members[Slave];
  Router.noteStart(Slave, Request);
  Request.Mailbox = isRemote() ? 0 : addressOf(&Mailbox::of(Slave));
  if (!std::exchange(Taker.KnowsRegion, true)) {
    Region.Commits = CommitCount;
    send(Slave, encode(MessageKind::Begin, Region));
    Taker.Updated = Commits.latest();
    Taker.AreasVersion = 0;
    Taker.HoldsView = true;
    Taker.Yields |= Region.Yields;
  }
  // Lending its arena has changed the heap's records, which a claim may span.
  if (!Request.Team.empty() && Request.Member == 0)
    clearDirectory();
  if (Announced != Commits.latest())
    Channels.front()->send(encode(MessageKind::Changed,
                                  Commits.blocksSince(std::exchange(Announced, Commits.latest()))));
  Request.Updates = Commits.since(Taker.Updated, CombinedLines, Space.areas());
  Request.Areas = std::exchange(Taker.AreasVersion, Space.version()) != Space.version()
                      ? Space.areas()
                      : ExtentSet();
  send(Slave, encode(MessageKind::Task, Request));
}

std::optional<SlaveLink::Progress> Cluster::hurry(unsigned Slave, TaskId Attempt) {
  if (isRemote()) {
    send(Slave, encode(MessageKind::Stop, Attempt));
    if (Slave < Members.size() && Members[Slave].StoppedAt == 0)
      Members[Slave].StoppedAt = now();
    return std::nullopt;
  }
  Mailbox &Box = Mailbox::of(Slave);
  Box.Stop = Attempt;
  HurriedAt = now();
  return Box.Task == Attempt ? std::optional(Progress{Box.StartedAt, Box.Done}) : std::nullopt;
}

void Cluster::complete(unsigned Slave, const TaskRequest &Request, TaskResult &Result) {
  if (!Result.Parcels.empty()) {
    if (!unpackParcels(Result, Request.Arena)) {
      Result.How = Outcome::Ended;
      Result.Why = "cannot hand a large block to the master";
    }
    send(Slave, encode(MessageKind::Cancel, Result.Id));
  }
  LongestLog = std::max(LongestLog, Result.LogSize);
  if (Slave < Members.size())
    Members[Slave].IsWorn = Result.IsWorn;
}

void Cluster::cancel(unsigned Slave, TaskId Attempt) {
  send(Slave, encode(MessageKind::Cancel, Attempt));
  Router.noteEnd(Attempt);
  if (Slave < Members.size())
    Members[Slave].AskedAt = 0; // A cancelled task owes no answer.
}

void Cluster::check(unsigned Slave, TaskId) {
  if (Slave >= Members.size() || Members[Slave].AskedAt != 0)
    return;
  Members[Slave].AskedAt = now();
  send(Slave, {MessageKind::Check, Slave, {}});
}

/// False if the message is for the engine.
bool Cluster::handle(Message &Arrived) {
  unsigned Slave = Arrived.Slave;
  if (Slave >= Members.size() || Members[Slave].Now == Member::State::Lost)
    return true;
  switch (Arrived.Kind) {
  case MessageKind::Roster:
    noteRoster(decode<unsigned>(Arrived));
    return true;
  case MessageKind::Hello:
    greet(Slave, decode<SlaveIdentity>(Arrived));
    return true;
  case MessageKind::Failure:
    refuse(Slave, decode<std::string>(Arrived));
    return true;
  case MessageKind::Traffic: {
    auto Fetched = decode<Traffic>(Arrived);
    Carried.ThroughMaster += Fetched.ThroughMaster;
    Carried.BetweenSlaves += Fetched.BetweenSlaves;
    Carried.SharedOnHosts += Fetched.SharedOnHosts;
    Carried.Waited += Fetched.Waited;
    Members[Slave].AskedAt = Members[Slave].StoppedAt = 0;
    return true;
  }
  default:
    Carried.ThroughMaster += isRemote() ? Arrived.Body.size() : 0;
    Members[Slave].AskedAt = 0;
    return Router.handle(Arrived);
  }
}

std::optional<Message> Cluster::receive() {
  if (FromHere)
    return std::exchange(FromHere, std::nullopt);
  for (unsigned Index = 0; Index < Channels.size(); ++Index) {
    Channels[Index]->flush();
    while (std::optional<Message> Arrived = Failed ? std::nullopt : Channels[Index]->receive()) {
      Arrived->Slave = isRemote() ? Arrived->Slave : Index;
      if (!handle(*Arrived))
        return Arrived;
    }
  }
  Seconds Now = now();
  auto IsLongAgo = [&](Seconds Asked) { return Asked != 0 && Now - Asked > LongestSilence; };
  for (unsigned Slave = 0; Slave < Members.size(); ++Slave) {
    const Member &Each = Members[Slave];
    bool Overdue = Each.Now == Member::State::Starting
                       ? Now - StartedAt > LongestRemoteStart + StartPerSlave * Config.Slaves
                       : IsLongAgo(Each.AskedAt) || IsLongAgo(Each.StoppedAt);
    bool HasGone =
        isRemote() ? Channels.front()->closed() : Each.HoldsView && Channels[Slave]->closed();
    if (Each.Now != Member::State::Lost && (Overdue || HasGone))
      lose(Slave);
  }
  return std::nullopt;
}

void Cluster::wait(Seconds Limit) {
  // The kernel would move the master to the core of a yielding slave that woke it, which it takes
  // for idle. That costs both of them milliseconds.
  if (Region.Yields)
    return waitFor({}, std::min(Limit, pollInterval(now() - HurriedAt)));
  std::vector<pollfd> Interests;
  Interests.reserve(Channels.size());
  for (const std::unique_ptr<Channel> &Each : Channels)
    Interests.push_back(Each->interest());
  waitFor(Interests, Limit);
}

} // namespace specc
