#include "slave/TeamLink.h"

#include "policy/TeamPolicy.h"

namespace specc {

unsigned TeamLink::parent() const { return (Self - 1) / TeamFanOut; }

std::vector<unsigned> TeamLink::children() const {
  std::vector<unsigned> Found;
  for (unsigned Child = Self * TeamFanOut + 1; Child < size() && Found.size() < TeamFanOut; ++Child)
    Found.push_back(Child);
  return Found;
}

void TeamLink::send(unsigned Member, TeamMessage Outgoing) {
  Outgoing.Team = Id;
  Outgoing.From = Self;
  Outgoing.Sweep = Sweep;
  Others.sendTo(Members[Member], encode(MessageKind::Team, Outgoing));
}

bool TeamLink::receive(bool Waits) {
  std::optional<Message> Arrived = Others.receiveFor(Id, Waits);
  if (Arrived)
    Inbox.push_back(decode<TeamMessage>(*Arrived));
  return Arrived.has_value();
}

void TeamLink::attend() {
  while (receive(false))
    ;
  std::erase_if(Inbox, [&](const TeamMessage &Each) {
    bool IsDue = Each.Sweep <= Sweep &&
                 (Each.About == TeamMessage::Request || Each.About == TeamMessage::RequestOfChunk);
    if (IsDue)
      Serve(Each);
    return IsDue;
  });
}

TeamMessage TeamLink::await(TeamMessage::Topic About, uint64_t OfSweep) {
  for (;; receive(true)) {
    attend();
    auto Found = std::ranges::find_if(Inbox, [&](const TeamMessage &Each) {
      return Each.About == About && Each.Sweep == OfSweep;
    });
    if (Found != Inbox.end()) {
      TeamMessage Wanted = std::move(*Found);
      Inbox.erase(Found);
      return Wanted;
    }
  }
}

} // namespace specc
