// One copy of the master's memory for all remote slaves of a host.
//
// It is a file in memory, which keeps the first version of each block that any of them has fetched.
// They map it privately, so only a block that changes costs a slave memory of its own. The file has
// no name, and goes with the last slave.
#ifndef SPECC_RUNTIME_PLATFORM_HOSTCACHE_H
#define SPECC_RUNTIME_PLATFORM_HOSTCACHE_H

#include "memory/Digest.h"
#include "memory/Layout.h"

#include <atomic>
#include <optional>

namespace specc {

class HostCache {
public:
  /// How another process finds the file, and knows that it is the right one.
  struct Handle {
    int Process = 0;
    int File = -1;
    uint64_t Token = 0;
  };

  /// An empty file, which the process keeps. `File` is -1 on failure.
  static Handle create();
  /// For aligned blocks of that size.
  static std::optional<HostCache> open(Handle Given, size_t BlockSize);

  /// Puts the host's version in the block's place, if there is one.
  std::optional<Digest> map(Address Block) const;
  /// Makes the block the host's version, or maps that if it is the same. Returns whether another
  /// slave's copy now serves.
  bool share(Address Block, Digest Contents) const;

private:
  struct Slot {
    enum : uint8_t { Empty, Filling, Ready };
    std::atomic<uint8_t> State;
    Digest Contents;
  };

  Slot &slotOf(Address Block) const { return Slots[layout::fold(Block) / BlockSize]; }

  int File = -1;
  size_t BlockSize = 0;
  Slot *Slots = nullptr;
};

} // namespace specc

#endif
