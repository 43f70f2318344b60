#include "platform/HostCache.h"

#include "platform/System.h"

#include <bit>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace specc {
namespace {

/// Blocks lie at their folded addresses. The token and the slots follow.
constexpr off_t TokenOffset = layout::ShadowSize;
constexpr off_t SlotsOffset = TokenOffset + PageSize;

} // namespace

HostCache::Handle HostCache::create() {
  Handle Made{getpid(), -1, std::bit_cast<uint64_t>(now())};
  // Beyond a limit, the kernel would end the process.
  if (rlimit Size{}; getrlimit(RLIMIT_FSIZE, &Size) != 0 || Size.rlim_cur != RLIM_INFINITY)
    return Made;
  int File = memfd_create("specc", MFD_CLOEXEC);
  if (File >= 0 && ftruncate(File, 2 * layout::ShadowSize) == 0 &&
      pwrite(File, &Made.Token, sizeof Made.Token, TokenOffset) == sizeof Made.Token)
    Made.File = File;
  return Made;
}

std::optional<HostCache> HostCache::open(Handle Given, size_t BlockSize) {
  // Containers may have one host name, and processes of their own.
  std::string Path = "/proc/" + std::to_string(Given.Process) + "/fd/" + std::to_string(Given.File);
  std::array<char, 16> Name{};
  if (readlink(Path.c_str(), Name.data(), Name.size() - 1) < 0 ||
      !std::string_view(Name.data()).starts_with("/memfd:specc"))
    return std::nullopt;
  HostCache Made;
  Made.File = ::open(Path.c_str(), O_RDWR | O_CLOEXEC);
  Made.BlockSize = BlockSize;
  size_t Size = layout::ShadowSize / BlockSize * sizeof(Slot);
  uint64_t Token = 0;
  char *Room = reserve(Size);
  if (!Room || pread(Made.File, &Token, sizeof Token, TokenOffset) != sizeof Token ||
      Token != Given.Token ||
      mmap(Room, Size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, Made.File,
           SlotsOffset) == MAP_FAILED)
    return std::nullopt;
  Made.Slots = reinterpret_cast<Slot *>(Room);
  return Made;
}

std::optional<Digest> HostCache::map(Address Block) const {
  const Slot &Known = slotOf(Block);
  if (Known.State != Slot::Ready)
    return std::nullopt;
  if (mmap(pointerTo(Block), BlockSize, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, File, off_t(layout::fold(Block))) == MAP_FAILED)
    _exit(1); // It may have unmapped the block.
  return Known.Contents;
}

bool HostCache::share(Address Block, Digest Contents) const {
  Slot &Known = slotOf(Block);
  uint8_t Found = Slot::Empty;
  if (Known.State.compare_exchange_strong(Found, Slot::Filling) &&
      pwrite(File, pointerTo(Block), BlockSize, off_t(layout::fold(Block))) == ssize_t(BlockSize)) {
    Known.Contents = Contents;
    Known.State = Slot::Ready;
  }
  return Known.State == Slot::Ready && Known.Contents == Contents && map(Block) &&
         Found != Slot::Empty;
}

} // namespace specc
