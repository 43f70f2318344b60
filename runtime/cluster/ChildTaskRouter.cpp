#include "cluster/ChildTaskRouter.h"

#include "cluster/Cluster.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace specc {
namespace {

Message declined(TaskId Ticket) {
  return encode(MessageKind::Result, TaskResult{.Id = Ticket, .How = Outcome::Cancelled});
}

} // namespace

std::vector<unsigned> ChildTaskRouter::idleSlaves() const {
  std::vector<unsigned> Idle = Schedule.slaves();
  for (const auto &[Attempt, Each] : Held)
    std::erase(Idle, Each.Slave);
  Idle.resize(Idle.size() - std::min<size_t>(Idle.size(), KeptIdle));
  return Idle;
}

bool ChildTaskRouter::isIdle(unsigned Slave) const {
  return std::ranges::none_of(Held, [&](const auto &Each) { return Each.second.Slave == Slave; });
}

void ChildTaskRouter::turnOut(TaskId Child) {
  Holding Guest = Held.at(Child);
  Slaves.cancel(Guest.Slave, Child);
  if (auto Host = Held.find(Guest.Parent); Host != Held.end())
    Slaves.send(Host->second.Slave, declined(Guest.Ticket));
}

void ChildTaskRouter::noteStart(unsigned Slave, const TaskRequest &Request) {
  auto Guest = std::ranges::find_if(Held, [&](const auto &Each) {
    return Each.second.Slave == Slave && Each.second.Parent != 0;
  });
  if (Guest != Held.end())
    turnOut(Guest->first);
  Held[Request.Id] = {Slave, Request.Delegates};
}

void ChildTaskRouter::noteEnd(TaskId Attempt) {
  Held.erase(Attempt);
  for (auto Next = Held.upper_bound(Attempt); Next != Held.end();) {
    TaskId Later = Next->first;
    if (Next->second.Parent == Attempt)
      turnOut(Later);
    Next = Held.upper_bound(Later);
  }
}

void ChildTaskRouter::noteLoss(unsigned Slave) {
  for (auto Next = Held.begin(); Next != Held.end();) {
    TaskId Attempt = Next->first;
    if (Next->second.Slave == Slave)
      turnOut(Attempt);
    Next = Held.upper_bound(Attempt);
  }
}

void ChildTaskRouter::place(unsigned From, TaskOffer Offer) {
  std::vector<unsigned> Idle = idleSlaves();
  auto Host = Held.find(Offer.Parent);
  if (Host == Held.end())
    return;
  Host->second.Idle = 0;
  if (Idle.empty())
    return Slaves.send(From, declined(Offer.Child.Id));
  TaskId Ticket = std::exchange(Offer.Child.Id, Schedule.newAttempt());
  Slaves.start(Idle.front(), Offer.Child);
  Held[Offer.Child.Id].Parent = Offer.Parent;
  Held[Offer.Child.Id].Ticket = Ticket;
}

TaskId ChildTaskRouter::childOf(unsigned Slave, TaskId Ticket) const {
  for (const auto &[Attempt, Each] : Held)
    if (Each.Ticket == Ticket && Each.Parent != 0 && Held.at(Each.Parent).Slave == Slave)
      return Attempt;
  return 0;
}

bool ChildTaskRouter::handle(const Message &Arrived) {
  if (Arrived.Kind == MessageKind::Offer) {
    place(Arrived.Slave, decode<TaskOffer>(Arrived));
    return true;
  }
  // Every other message begins with the number of its task.
  auto Subject = decode<TaskId>(Arrived);
  if (Arrived.Kind == MessageKind::Withdraw || Arrived.Kind == MessageKind::Inquire) {
    TaskId Child = childOf(Arrived.Slave, Subject);
    if (Child != 0 && Arrived.Kind == MessageKind::Inquire)
      Slaves.check(Held[Child].Slave, Child);
    else if (Child != 0)
      Slaves.cancel(Held[Child].Slave, Child);
    return true;
  }
  auto Found = Held.find(Subject);
  bool IsChild = Found != Held.end() && Found->second.Parent != 0;
  if (IsChild) {
    Message Passed = Arrived;
    std::memcpy(Passed.Body.data(), &Found->second.Ticket, sizeof(TaskId));
    Slaves.send(Held.at(Found->second.Parent).Slave, std::move(Passed));
  }
  if (Arrived.Kind == MessageKind::Result)
    noteEnd(Subject);
  return IsChild;
}

void ChildTaskRouter::advertise(unsigned Submasters, unsigned Reserved) {
  KeptIdle = Reserved;
  if (std::ranges::none_of(Held, [](const auto &Each) { return Each.second.Delegates; }))
    return;
  auto Idle = unsigned(idleSlaves().size());
  for (auto &[Attempt, Each] : Held) {
    if (!Each.Delegates || Submasters == 0)
      continue;
    --Submasters;
    if (std::exchange(Each.Idle, Idle) != Idle)
      Slaves.send(Each.Slave, encode(MessageKind::Idle, Idle));
  }
}

} // namespace specc
