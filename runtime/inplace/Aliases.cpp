#include "inplace/Aliases.h"

#include "platform/Mappings.h"
#include "specc/abi.h"

#include <algorithm>

namespace specc {

bool hasAlias(Extent Range) {
  // Reading the list takes as long as a short sweep.
  if (specc_program_v1.shares_mappings == 0 || Range.Begin >= Range.End)
    return false;
  std::vector<Mapping> All = readMappings();
  return All.empty() || std::ranges::any_of(All, [&](const Mapping &One) {
           return One.Shared && One.Range.overlaps(Range) &&
                  std::ranges::any_of(All, [&](const Mapping &Other) {
                    return &Other != &One && Other.File == One.File &&
                           Other.offsets().overlaps(One.offsets());
                  });
         });
}

} // namespace specc
