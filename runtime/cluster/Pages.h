// How a remote slave brings its copy of the master's memory up to date: it sends a digest of each
// block that it holds, and gets the blocks that differ, or the names of slaves that have them. So a
// cache outlasts its region, and memory that is still zero never travels.
#ifndef SPECC_RUNTIME_CLUSTER_PAGES_H
#define SPECC_RUNTIME_CLUSTER_PAGES_H

#include "memory/Digest.h"
#include "memory/Layout.h"
#include "support/Message.h"

namespace specc {

constexpr size_t FetchBlock = 64 * KiB;

/// A block, or the part of one that an area holds, with certain contents.
struct BlockVersion {
  Extent Range;
  Digest Contents{};

  /// Of memory that this process can read.
  static BlockVersion ofOwn(Extent Range) {
    return {Range, digestOf({pointerTo(Range.Begin), Range.size()})};
  }
  bool operator==(const BlockVersion &) const = default;
};

/// The range, cut where blocks end.
std::vector<Extent> blocksOf(Extent Range);

/// To the master: these are what the slave has. To a lender: these are what it wants.
struct PageRequest {
  uint64_t Number = 0;
  std::vector<BlockVersion> Blocks;
  /// Lenders have failed it.
  bool Direct = false;
  /// Those of them that did not answer.
  std::vector<uint32_t> Silent;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Number, Self.Blocks, Self.Direct, Self.Silent);
  }
};

struct Referral {
  BlockVersion Block;
  uint32_t Lender = 0;
};

/// In its message, blocks follow it, each after its extent.
struct PageReply {
  uint64_t Number = 0;
  std::vector<Referral> Referred;

  static void fields(auto &Self, auto &Visit) { Visit(Self.Number, Self.Referred); }
};

inline void appendBlock(Bytes &Reply, Extent Range, const char *Contents) {
  Encoder{Reply}(Range);
  Encoder{Reply}.raw(Contents, Range.size());
}

/// Visits the blocks of such a message, and returns its beginning.
template <typename Visitor> PageReply forEachBlock(std::span<const char> Body, Visitor Visit) {
  Decoder Input(Body);
  PageReply Reply;
  for (Input(Reply); !Input.done();) {
    Extent Range;
    Input(Range);
    Visit(Range, Input.raw(Range.size()).data());
  }
  return Reply;
}

} // namespace specc

#endif
