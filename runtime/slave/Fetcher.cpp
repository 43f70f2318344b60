#include "slave/Fetcher.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

namespace specc {
namespace {

const Digest &zeros() {
  static const Digest Known = digestOf(Bytes(FetchBlock));
  return Known;
}

} // namespace

Seconds Fetcher::timeOutsideFetches() const { return processorTime() - Processing; }

/// The master must know that a slow task is only filling its cache.
void Fetcher::countTime() {
  constexpr Seconds ReportInterval = 20e-3;
  Seconds Before = std::exchange(CountedTo, now());
  Waited += CountedTo - Before;
  Unreported.Waited += CountedTo - Before;
  if (Unreported.Waited > ReportInterval)
    report();
}

void Fetcher::ask(uint32_t Whom, PageRequest Request) {
  Request.Number = Number;
  Message Outgoing = encode(MessageKind::Fetch, Request);
  Outgoing.Slave = Whom;
  Peers.send(std::move(Outgoing));
}

/// To a request of the present fetch. Nothing once that time has come.
std::optional<Message> Fetcher::awaitReply(Seconds Limit) {
  for (Seconds Start = now(); CountedTo < Limit;) {
    std::optional<Message> Received = Peers.receive();
    if (!Received)
      Peers.wait(now() - Start);
    countTime();
    if (Received && Received->Kind == MessageKind::Pages && decode<uint64_t>(*Received) == Number)
      return Received;
    if (Received)
      Accept(std::move(*Received));
  }
  return std::nullopt;
}

std::vector<Referral> Fetcher::askMaster(PageRequest Request) {
  ++Number;
  ask(ToMaster, std::move(Request));
  Message Reply = *awaitReply(std::numeric_limits<Seconds>::max());
  Unreported.ThroughMaster += Reply.Body.size();
  return forEachBlock(Reply.Body,
                      [](Extent Range, const char *Bytes) { storeInView(Range, Bytes); })
      .Referred;
}

/// Returns a request for what is still missing.
PageRequest Fetcher::borrow(std::span<const Referral> Referred) {
  constexpr Seconds Patience = 1;
  std::map<uint32_t, PageRequest> Open;
  std::map<Address, Extent> Missing;
  for (const Referral &Each : Referred) {
    Open[Each.Lender].Blocks.push_back(Each.Block);
    Missing[Each.Block.Range.Begin] = Each.Block.Range;
  }
  for (const auto &[Lender, Wanted] : Open)
    ask(Lender, Wanted);
  while (std::optional<Message> Reply =
             Open.empty() ? std::nullopt : awaitReply(now() + Patience)) {
    Open.erase(Reply->Slave);
    Unreported.BetweenSlaves += Reply->Body.size();
    forEachBlock(Reply->Body, [&](Extent Range, const char *Bytes) {
      storeInView(Range, Bytes);
      Missing.erase(Range.Begin);
    });
  }
  PageRequest Rest{.Direct = true};
  for (const auto &[Where, Range] : Missing)
    Rest.Blocks.push_back(BlockVersion::ofOwn(Range));
  for (const auto &[Lender, Wanted] : Open)
    Rest.Silent.push_back(Lender);
  return Rest;
}

void Fetcher::fetch(Extent Range) {
  Seconds Before = processorTime();
  CountedTo = now();
  Coming = Range;
  PageRequest Request;
  std::vector<Extent> Fresh;
  for (Extent Block : blocksOf(Range))
    if (Block.size() != FetchBlock || Filled.overlaps(Block)) {
      Request.Blocks.push_back(BlockVersion::ofOwn(Block));
    } else if (std::optional<Digest> Shared = Cache ? Cache->map(Block.Begin) : std::nullopt) {
      Request.Blocks.push_back({Block, *Shared});
      Unreported.SharedOnHosts += FetchBlock;
    } else { // Reading it would cost faults.
      Request.Blocks.push_back({Block, zeros()});
      Fresh.push_back(Block);
    }
  Filled.add(Range);
  if (PageRequest Rest = borrow(askMaster(std::move(Request))); !Rest.Blocks.empty())
    askMaster(std::move(Rest));
  for (Extent Block : Cache ? Fresh : std::vector<Extent>())
    if (Digest Contents = BlockVersion::ofOwn(Block).Contents; Contents != zeros())
      Unreported.SharedOnHosts += Cache->share(Block.Begin, Contents) ? FetchBlock : 0;
  HasCome = true;
  for (Message &Asked : std::exchange(Deferred, {}))
    lend(std::move(Asked));
  Coming = {};
  HasCome = false;
  countTime();
  Processing += processorTime() - Before;
}

void Fetcher::lend(Message Asked) {
  auto Wanted = decode<PageRequest>(Asked);
  // Lenders have asked the directory before their borrowers, so none waits in a circle.
  if (!HasCome && std::ranges::any_of(Wanted.Blocks, [&](const BlockVersion &Each) {
        return Each.Range.overlaps(Coming);
      }))
    return Deferred.push_back(std::move(Asked));
  Message Reply = encode(MessageKind::Pages, PageReply{Wanted.Number});
  Reply.Slave = Asked.Slave;
  Reply.Body.reserve(Reply.Body.size() + Wanted.Blocks.size() * (sizeof(Extent) + FetchBlock));
  for (const BlockVersion &Each : Wanted.Blocks)
    if ((Memory.holds(Each.Range) || Coming.contains(Each.Range.Begin, Each.Range.size())) &&
        BlockVersion::ofOwn(Each.Range) == Each)
      appendBlock(Reply.Body, Each.Range, pointerTo(Each.Range.Begin));
  Peers.send(std::move(Reply));
}

void Fetcher::reportIfAny() {
  if (Unreported.Waited != 0 || Unreported.ThroughMaster + Unreported.BetweenSlaves != 0)
    report();
}

void Fetcher::report() {
  Message Outgoing = encode(MessageKind::Traffic, std::exchange(Unreported, {}));
  Outgoing.Slave = ToMaster;
  Peers.send(std::move(Outgoing));
}

} // namespace specc
