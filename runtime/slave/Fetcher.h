// A remote slave's part in moving the master's memory: it fetches blocks from the master and from
// the slaves that the directory names, and lends its own.
//
// A lender's copy may be out of date, or hold a running task's writes, so it lends only blocks with
// the digest that is asked for. What a lender does not bring in time comes from the master.
#ifndef SPECC_RUNTIME_SLAVE_FETCHER_H
#define SPECC_RUNTIME_SLAVE_FETCHER_H

#include "cluster/Mpi.h"
#include "cluster/Pages.h"
#include "platform/Image.h"
#include "slave/View.h"

namespace specc {

class Fetcher {
public:
  /// `Accept` takes the other messages that come during a fetch.
  Fetcher(Mpi &Peers, const View &Memory, std::function<void(Message)> Accept)
      : Peers(Peers), Memory(Memory), Accept(std::move(Accept)) {}

  void shareThrough(HostCache::Handle Given) { Cache = HostCache::open(Given, FetchBlock); }
  void fetch(Extent Range);
  /// Answers another slave's Fetch.
  void lend(Message Asked);
  /// That much has come from another slave in some other way.
  void noteBorrowed(size_t Size) { Unreported.BetweenSlaves += Size; }
  /// Tells the master what has come since the last time.
  void report();
  void reportIfAny();
  /// How long all fetches so far have taken.
  Seconds waited() const { return Waited; }
  /// The processor time of this thread, less theirs.
  Seconds timeOutsideFetches() const;

private:
  void countTime();
  void ask(uint32_t Whom, PageRequest Request);
  std::optional<Message> awaitReply(Seconds Limit);
  std::vector<Referral> askMaster(PageRequest Request);
  PageRequest borrow(std::span<const Referral> Referred);

  Mpi &Peers;
  const View &Memory;
  std::function<void(Message)> Accept;
  std::optional<HostCache> Cache;
  uint64_t Number = 0;
  /// What is on its way, and the requests that wait for it.
  Extent Coming;
  bool HasCome = false;
  std::vector<Message> Deferred;
  Traffic Unreported;
  Seconds CountedTo = 0;
  Seconds Waited = 0;
  Seconds Processing = 0;
  /// All else is still zeros.
  ExtentSet Filled = image().Variables;
};

} // namespace specc

#endif
