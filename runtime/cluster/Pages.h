// How a remote slave brings its copy of the master's memory up to date: it sends a
// digest of each block that it holds, and gets the blocks that differ. So a cache
// outlasts its region, and memory that is still zero never travels.
#ifndef SPECC_TRANSPORT_PAGES_H
#define SPECC_TRANSPORT_PAGES_H

#include "memory/Layout.h"
#include "support/Message.h"

#include <array>
#include <optional>

namespace specc {

constexpr size_t FetchBlock = 64 * KiB;

struct PageRequest {
  using Digest = std::array<uint64_t, 2>;

  Extent Range;
  std::vector<Digest> Held;

  /// For memory that this process can read.
  static PageRequest forOwn(Extent Range);

  static void fields(auto &Self, auto &Visit) { Visit(Self.Range, Self.Held); }
};

/// Each block that differs, after its extent. Nothing if the master has ended.
std::optional<Bytes> changedPages(const PageRequest &Request, int MemoryFile);
void installPages(std::span<const char> Changed, void (*Store)(Extent, const char *));

} // namespace specc

#endif
