#include "slave/TeamMemory.h"

#include "platform/Image.h"
#include "slave/Task.h"

#include <numeric>
#include <utility>

namespace specc {
namespace {

/// A shorter access is likely to have neighbours, and is not worth an entry of its own in a set.
constexpr size_t ShortestRange = 256;
constexpr size_t Neighbourhood = 16 * KiB;

} // namespace

TeamMemory::TeamMemory(TeamLink &Link, View &Memory, Tracker &Permissions)
    : Link(Link), Memory(Memory), Permissions(Permissions) {
  Link.Serve = [this](const TeamMessage &Request) { serve(Request); };
}

// ---- Accesses ---------------------------------------------------------------

Extent TeamMemory::admit(Extent Range, bool Writes, unsigned Site) {
  if (InSweep && Writes) {
    if (!Mine.contains(Range.Begin, Range.size()))
      endTask(Outcome::Ended, "has a sweep that writes where its inspector did not expect");
    return Mine.around(Range.Begin);
  }
  if (Theirs.overlaps(Range))
    endTask(Outcome::Ended, "has a sweep whose chunks read among each other's results");
  if (!Memory.holds(Range) || Stale.overlaps(Range)) {
    KeepErrno Keep;
    KeepFloatState Unchanged;
    Memory.bring(Range);
    makeCurrent(Range, Writes, Site);
  }
  if (Writes)
    Unsent.assign({Range});
  if (Writes || Stale.overlaps(Range))
    return Range;
  return Memory.heldAround(Range.Begin)
      .within(Stale.gapAround(Range.Begin))
      .within(Theirs.gapAround(Range.Begin));
}

std::vector<Holding> TeamMemory::staleWithin(Extent Range) const {
  std::vector<Holding> Found;
  for (Extent Part : Stale.within(Range))
    std::ranges::copy(Directory.within(Part), std::back_inserter(Found));
  return Found;
}

void TeamMemory::makeCurrent(Extent Range, bool Writes, unsigned Site) {
  if (!Stale.overlaps(Range))
    return;
  if (Range.size() < ShortestRange) {
    // A search down a column would otherwise wait for each item in turn.
    Trail &Known = Trails[Site];
    uint64_t Step = Range.Begin - std::exchange(Known.Last, Range.Begin);
    if (!Known.IsSteady)
      Known.IsSteady = std::exchange(Known.Stride, Step) == Step && Step >= PageSize && Step < GiB;
    if (Known.IsSteady && !Writes && !InSweep && staleWithin(Range).front().Range == Range)
      return pull(columnFrom(Range, Known.Stride));
    Range = {alignDown(Range.Begin, Neighbourhood), alignUp(Range.End, Neighbourhood)};
  }
  Wishes Wanted;
  for (const Holding &Each : staleWithin(Range))
    Wanted[Each.Member].push_back(Items::of(Each.Range));
  pull(Wanted);
  Stale.remove(Range);
}

TeamMemory::Wishes TeamMemory::columnFrom(Extent First, uint64_t Stride) const {
  constexpr uint64_t MostItems = 8192;
  Wishes Wanted;
  for (auto [Range, Owner] : staleWithin({First.Begin, First.End + MostItems * Stride}))
    if (Address Begin = First.Begin + alignUp(Range.Begin - First.Begin, Stride);
        Range.contains(Begin, First.size()))
      Wanted[Owner].push_back(
          {Begin, First.size(), Stride, 1 + (Range.End - First.size() - Begin) / Stride});
  return Wanted;
}

void TeamMemory::pull(const Wishes &Wanted) {
  for (const auto &[Owner, Places] : Wanted) {
    Link.send(Owner, {.About = InSweep ? TeamMessage::RequestOfChunk : TeamMessage::Request,
                      .Memory = {Places}});
    if (InSweep)
      Recent.back().Senders.insert(Owner);
  }
  for (size_t Left = Wanted.size(); Left != 0; --Left) {
    TeamMessage Reply = Link.await(TeamMessage::Reply, Link.Sweep);
    store(Reply.Memory);
    for (const Items &Place : Reply.Memory.Places)
      for (uint64_t Index = 0; Place.Stride != 0 && Index < Place.Count; ++Index)
        Permissions.permitReading(Place.at(Index));
  }
}

void TeamMemory::serve(const TeamMessage &Request) {
  TeamMessage Reply{.About = TeamMessage::Reply};
  for (const Items &Place : Request.Memory.Places) {
    Reply.Memory.add(Place);
    if (Request.About == TeamMessage::RequestOfChunk)
      Recent.back().Outgoing[Request.From].add(Place.bounds());
  }
  Link.send(Request.From, std::move(Reply));
}

void TeamMemory::store(const Contents &Arrived) {
  for (const Items &Place : Arrived.Places) {
    Memory.bring(Place.bounds());
    if (Place.Stride == 0 && Place.Size >= ShortestRange)
      Stale.remove(Place.bounds());
  }
  Arrived.store();
}

Contents TeamMemory::takeWrites() {
  Contents Written;
  for (const Holding &Each : std::exchange(Unsent, {}).within(Owners::Everything)) {
    Written.add(Items::of(Each.Range));
    Sent.assign(Each);
  }
  return Written;
}

// ---- Sweeps -----------------------------------------------------------------

bool TeamMemory::canClaim(Extent Range) {
  return Memory.contains(Range.Begin, Range.size()) && !image().Bound.overlaps(Range);
}

/// All members see the same claims, and so forget the same sweeps.
void TeamMemory::recall(std::vector<Holding> Given) {
  constexpr size_t MostKept = 16;
  auto Known = std::ranges::find(Recent, Given, &Borders::Claims);
  if (Known != Recent.end())
    std::rotate(Known, std::next(Known), Recent.end());
  else
    Recent.push_back({std::move(Given)});
  if (Recent.size() > MostKept)
    Recent.pop_front();
}

void TeamMemory::beginSweep(std::vector<Holding> Given) {
  Permissions.revoke();
  InSweep = true;
  recall(std::move(Given));
  std::map<unsigned, ExtentSet> Outgoing = Recent.back().Outgoing;
  std::set<unsigned> Senders = Recent.back().Senders;
  size_t Claimed = 0;
  for (auto [Range, Claimant] : Recent.back().Claims) {
    Claimed += Range.size();
    (Claimant == Link.self() ? Mine : Theirs).add(Range);
    for (auto [Part, Owner] : Directory.within(Range))
      if (Owner == Link.self() && Claimant != Owner)
        Outgoing[Claimant].add(Part);
      else if (Claimant == Link.self() && Claimant != Owner)
        Senders.insert(Owner);
  }
  MostClaimed = std::max(MostClaimed, Claimed);

  for (const auto &[Member, Ranges] : Outgoing) {
    TeamMessage Border{.About = TeamMessage::Border};
    for (Extent Range : Ranges)
      for (auto [Part, Owner] : Directory.within(Range))
        if (Owner == Link.self())
          Border.Memory.add(Items::of(Part));
    Link.send(Member, std::move(Border));
  }
  for (Extent Range : Mine)
    Memory.bring(Range);
  for (size_t Left = Senders.size(); Left != 0; --Left) {
    TeamMessage Border = Link.await(TeamMessage::Border, Link.Sweep);
    store(Border.Memory);
    for (const Items &Place : Border.Memory.Places)
      Stale.remove(Place.bounds());
  }
}

void TeamMemory::endSweep() {
  Permissions.revoke();
  InSweep = false;
  for (const Holding &Each : Recent.back().Claims)
    Directory.assign(Each);
  for (Extent Range : std::exchange(Theirs, {}))
    Stale.add(Range);
  Mine = {};
}

Contents TeamMemory::results() {
  takeWrites();
  std::vector<Extent> Ranges;
  for (auto [Range, Owner] : Directory.within(Owners::Everything)) {
    Sent.remove(Range);
    if (Owner == Link.self())
      Ranges.push_back(Range);
  }
  for (const Holding &Each : Sent.within(Owners::Everything))
    Ranges.push_back(Each.Range);
  Contents All;
  All.Data.reserve(std::transform_reduce(Ranges.begin(), Ranges.end(), size_t(0), std::plus(),
                                         std::mem_fn(&Extent::size)));
  for (Extent Range : Ranges)
    All.add(Items::of(Range));
  return All;
}

} // namespace specc
