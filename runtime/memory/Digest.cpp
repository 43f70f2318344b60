#include "memory/Digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace specc {

Digest digestOf(std::span<const char> Contents) {
  XXH128_hash_t Hash = XXH3_128bits(Contents.data(), Contents.size());
  return {Hash.low64, Hash.high64};
}

} // namespace specc
