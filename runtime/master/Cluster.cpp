#include "master/Cluster.h"

#include "transport/Launch.h"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <utility>

namespace specc {
namespace {

/// MPI reports neither a spawn that hangs nor a rank that dies.
constexpr Seconds LongestRemoteStart = 20;
constexpr Seconds LongestLocalStart = 5;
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

void Cluster::launchSlaves() {
  if (Space.file() < 0)
    return fail(std::string("cannot make the shared memory: ") + std::strerror(errno));
  StartedAt = now();
  Members.resize(Config.Slaves);
  std::vector<std::string> Command{slavePath(), "--local"};
  if (isRemote())
    Command = {slavePath(), "--companion", std::to_string(Config.Slaves), Config.HostFile};
  for (unsigned Left = isRemote() ? 1 : Config.Slaves; Left != 0; --Left) {
    int Socket = launch(Command, Space.file());
    if (Socket < 0 && Channels.empty())
      return fail("cannot start " + Command[0] + ": " + std::strerror(errno));
    Channels.push_back(std::make_unique<Channel>(Socket));
  }
}

size_t Cluster::count(Member::State Wanted) const {
  return std::ranges::count(Members, Wanted, &Member::Now);
}

bool Cluster::ready(Seconds Patience) {
  if (!Failed && Members.empty())
    launchSlaves();
  for (Seconds Limit = now() + Patience; !Failed; wait(std::min(Limit - now(), 0.1))) {
    while (receive()) // Left over from the last region.
      ;
    if (count(Member::State::Starting) == 0 || now() >= Limit)
      break;
  }
  if (!Failed && count(Member::State::Lost) == Members.size()) {
    if (MostAnswered == 0)
      fail(isRemote() ? "MPI could not start the slaves" : "the slaves did not start");
    Failed = true;
  }
  return !Failed && count(Member::State::Ready) >= (Config.forced() ? 1 : 2);
}

void Cluster::fail(const std::string &Why) {
  if (!Failed)
    warn(Why + "; running sequentially");
  disband();
  Failed = true;
}

void Cluster::disband() {
  for (unsigned Slave = 0; Slave < Members.size(); ++Slave) {
    Schedule.loseSlave(Slave);
    Broker.noteLoss(Slave);
  }
  Members.clear();
  Channels.clear();
  Failed |= Launched;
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
}

void Cluster::lose(unsigned Slave) {
  Members[Slave] = {Member::State::Lost};
  Schedule.loseSlave(Slave);
  Broker.noteLoss(Slave);
  if (!isRemote())
    Channels[Slave]->close();
}

void Cluster::send(unsigned Slave, Message Outgoing) {
  if (Slave >= Members.size() || Members[Slave].Now != Member::State::Ready)
    return;
  Outgoing.Slave = Slave;
  Channels[isRemote() ? 0 : Slave]->send(std::move(Outgoing));
}

void Cluster::beginRegion(FloatModes Modes, std::vector<InputWindow> Windows) {
  RegionStart Start{Modes, std::move(Windows), std::setlocale(LC_ALL, nullptr)};
  Region = encode(MessageKind::Begin, Start);
  for (Member &Each : Members)
    Each.KnowsRegion = false;
  Commits.clear();
}

void Cluster::publish(std::span<const Patch> Writes) {
  if (isRemote())
    Commits.note(Writes);
}

void Cluster::start(unsigned Slave, TaskRequest &Request) {
  if (Slave >= Members.size())
    return;
  Broker.noteStart(Slave, Request);
  if (!std::exchange(Members[Slave].KnowsRegion, true)) {
    send(Slave, Region);
    Members[Slave].Updated = Commits.latest();
  }
  Request.Updates = Commits.since(Members[Slave].Updated, CombinedLines);
  send(Slave, encode(MessageKind::Task, Request));
}

void Cluster::cancel(unsigned Slave, TaskId Attempt) {
  send(Slave, encode(MessageKind::Cancel, Attempt));
  Broker.noteEnd(Attempt);
  if (Slave < Members.size())
    Members[Slave].AskedAt = 0; // A cancelled task owes no answer.
}

void Cluster::check(unsigned Slave) {
  if (Members[Slave].AskedAt != 0)
    return;
  Members[Slave].AskedAt = now();
  send(Slave, {MessageKind::Check, Slave, {}});
}

std::optional<Message> Cluster::receive() {
  for (unsigned Index = 0; Index < Channels.size(); ++Index) {
    Channels[Index]->flush();
    while (std::optional<Message> Arrived = Failed ? std::nullopt : Channels[Index]->receive()) {
      unsigned Slave = isRemote() ? Arrived->Slave : Index;
      if (Slave >= Members.size() || Members[Slave].Now == Member::State::Lost)
        continue;
      if (Arrived->Kind == MessageKind::Hello) {
        greet(Slave, decode<SlaveIdentity>(*Arrived));
      } else if (Arrived->Kind == MessageKind::Failure) {
        fail(decode<std::string>(*Arrived));
      } else {
        Members[Slave].AskedAt = 0;
        Arrived->Slave = Slave;
        if (!Broker.handle(*Arrived))
          return Arrived;
      }
    }
  }
  Seconds Now = now();
  for (unsigned Slave = 0; Slave < Members.size(); ++Slave) {
    const Member &Each = Members[Slave];
    bool Overdue = Each.Now == Member::State::Starting
                       ? Now - StartedAt > (isRemote() ? LongestRemoteStart : LongestLocalStart)
                       : Each.AskedAt != 0 && Now - Each.AskedAt > LongestSilence;
    if (Each.Now != Member::State::Lost && (Overdue || Channels[isRemote() ? 0 : Slave]->closed()))
      lose(Slave);
  }
  return std::nullopt;
}

void Cluster::wait(Seconds Limit) {
  std::vector<pollfd> Interests;
  Interests.reserve(Channels.size());
  for (const std::unique_ptr<Channel> &Each : Channels)
    Interests.push_back(Each->interest());
  waitFor(Interests, Limit);
}

} // namespace specc
