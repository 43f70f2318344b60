// A 128-bit hash, which stands for a block of memory where the bytes would cost too much.
#ifndef SPECC_RUNTIME_MEMORY_DIGEST_H
#define SPECC_RUNTIME_MEMORY_DIGEST_H

#include <array>
#include <cstdint>
#include <span>

namespace specc {

using Digest = std::array<uint64_t, 2>;
Digest digestOf(std::span<const char> Contents);

} // namespace specc

#endif
