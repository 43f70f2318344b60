#include "cluster/Pages.h"

#include <algorithm>

namespace specc {

std::vector<Extent> blocksOf(Extent Range) {
  std::vector<Extent> Blocks;
  for (Address Next = Range.Begin; Next < Range.End; Next = Blocks.back().End)
    Blocks.push_back({Next, std::min(alignDown(Next, FetchBlock) + FetchBlock, Range.End)});
  return Blocks;
}

} // namespace specc
