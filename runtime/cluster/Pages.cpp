#include "cluster/Pages.h"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace specc {

Digest digestOf(std::span<const char> Contents) {
  XXH128_hash_t Hash = XXH3_128bits(Contents.data(), Contents.size());
  return {Hash.low64, Hash.high64};
}

std::vector<Extent> blocksOf(Extent Range) {
  std::vector<Extent> Blocks;
  for (Address Next = Range.Begin; Next < Range.End; Next = Blocks.back().End)
    Blocks.push_back({Next, std::min(alignDown(Next, FetchBlock) + FetchBlock, Range.End)});
  return Blocks;
}

} // namespace specc
