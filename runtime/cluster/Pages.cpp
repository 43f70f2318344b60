#include "cluster/Pages.h"

#include "platform/Clone.h"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace specc {
namespace {

PageRequest::Digest digestOf(const char *Data, size_t Size) {
  XXH128_hash_t Hash = XXH3_128bits(Data, Size);
  return {Hash.low64, Hash.high64};
}

Extent blockAt(Address Begin, Extent Range) {
  return {Begin, std::min(alignDown(Begin, FetchBlock) + FetchBlock, Range.End)};
}

} // namespace

PageRequest PageRequest::forOwn(Extent Range) {
  PageRequest Request{Range};
  for (Extent Block = blockAt(Range.Begin, Range); Block.size() != 0;
       Block = blockAt(Block.End, Range))
    Request.Held.push_back(digestOf(pointerTo(Block.Begin), Block.size()));
  return Request;
}

std::optional<Bytes> changedPages(const PageRequest &Request, int MemoryFile) {
  Bytes Changed;
  std::array<char, FetchBlock> Present;
  Extent Block{0, Request.Range.Begin};
  for (const PageRequest::Digest &Held : Request.Held) {
    Block = blockAt(Block.End, Request.Range);
    if (!readMemory(MemoryFile, Block, Present.data()))
      return std::nullopt;
    if (digestOf(Present.data(), Block.size()) == Held)
      continue;
    Encoder{Changed}(Block);
    Encoder{Changed}.raw(Present.data(), Block.size());
  }
  return Changed;
}

void installPages(std::span<const char> Changed, void (*Store)(Extent, const char *)) {
  for (Decoder Input(Changed); !Input.done();) {
    Extent Block;
    Input(Block);
    Store(Block, Input.raw(Block.size()).data());
  }
}

} // namespace specc
