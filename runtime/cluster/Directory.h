// Answers slaves' requests for the master's memory. It knows the digest of each block that has been
// asked for, and which slaves hold that version, so the master reads and sends a block once.
//
// Each slave that is referred to a lender becomes a lender itself. So data that all of them read
// spreads along a binomial tree, in as many steps as a broadcast takes, and reaches only those that
// want it. The directory may be wrong about a holder, since a lender checks the digest.
#ifndef SPECC_RUNTIME_CLUSTER_DIRECTORY_H
#define SPECC_RUNTIME_CLUSTER_DIRECTORY_H

#include "cluster/Pages.h"

#include <functional>
#include <map>

namespace specc {

class Directory {
public:
  /// The master itself sends less than this, since a lender may be slow to look at its messages.
  static constexpr size_t LeastReferred = 2 * FetchBlock;

  using Reader = std::function<void(Extent, char *Target)>;
  explicit Directory(Reader Read) : Read(std::move(Read)) {}

  /// A PageReply, and its bytes.
  Bytes answer(uint32_t Slave, const PageRequest &Request);
  /// The master's memory has changed: in these blocks, or anywhere.
  void forget(std::span<const Address> Blocks);
  void forgetAll() { Entries.clear(); }

private:
  struct Entry {
    BlockVersion Block;
    /// The next to lend comes first.
    std::vector<uint32_t> Holders;

    void add(uint32_t Holder);
  };

  Entry &refresh(Extent Range, char *Target);

  Reader Read;
  /// By the address at which they begin.
  std::map<Address, Entry> Entries;
};

} // namespace specc

#endif
