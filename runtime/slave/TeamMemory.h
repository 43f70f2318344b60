// Keeps the copies of a team's members coherent. Tracked code asks before each access, and is let
// on once its bytes are current.
//
// In a sweep each member *claims* ranges, and is their owner afterwards. A chunk that writes
// outside its claims, or reads inside another's, ends the task. So the inspector's proof is only a
// guess here. Between sweeps only the leader runs, and all that it writes goes out with the next
// plan.
#ifndef SPECC_RUNTIME_SLAVE_TEAMMEMORY_H
#define SPECC_RUNTIME_SLAVE_TEAMMEMORY_H

#include "slave/Owners.h"
#include "slave/TeamLink.h"
#include "slave/Tracker.h"

#include <set>

namespace specc {

class TeamMemory final : public Warden {
public:
  TeamMemory(TeamLink &Link, View &Memory, Tracker &Permissions);

  Extent admit(Extent Range, bool Writes, unsigned Site) override;
  bool canClaim(Extent Range);

  /// Of the leader, since the last call.
  Contents takeWrites();
  void store(const Contents &Arrived);

  /// Exchanges borders. The claims lie apart.
  void beginSweep(std::vector<Holding> Given);
  void endSweep();

  /// What this member must return to the master. No byte comes from two members.
  Contents results();
  size_t claimedBytes() const { return MostClaimed; }

private:
  /// What chunks have asked for in the sweeps with the same claims.
  struct Borders {
    std::vector<Holding> Claims;
    std::map<unsigned, ExtentSet> Outgoing;
    std::set<unsigned> Senders;
  };
  /// Of the short reads at one place in the code.
  struct Trail {
    Address Last = 0;
    uint64_t Stride = 0;
    bool IsSteady = false;
  };
  using Wishes = std::map<unsigned, std::vector<Items>>;

  void makeCurrent(Extent Range, bool Writes, unsigned Site);
  Wishes columnFrom(Extent First, uint64_t Stride) const;
  std::vector<Holding> staleWithin(Extent Range) const;
  void pull(const Wishes &Wanted);
  void serve(const TeamMessage &Request);
  void recall(std::vector<Holding> Given);

  TeamLink &Link;
  View &Memory;
  Tracker &Permissions;
  /// The same in all members. What is not in it is current in all.
  Owners Directory;
  /// The part of it that this member lacks.
  ExtentSet Stale;
  std::map<unsigned, Trail> Trails;

  bool InSweep = false;
  ExtentSet Mine;
  ExtentSet Theirs;
  /// The present sweep's come last.
  std::deque<Borders> Recent;
  size_t MostClaimed = 0;

  /// By the leader: since the last plan, and before.
  Owners Unsent;
  Owners Sent;
};

} // namespace specc

#endif
