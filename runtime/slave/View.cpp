#include "slave/View.h"
#include "transport/Pages.h"

#include <algorithm>
#include <sys/mman.h>
#include <unordered_set>
#include <utility>

namespace specc {
namespace {

bool mapAt(Address Where, size_t Size, int Protection, int Flags, int File = -1,
           Address Offset = 0) {
  return mmap(pointerTo(Where), Size, Protection, Flags | MAP_FIXED | MAP_NORESERVE, File,
              off_t(Offset)) != MAP_FAILED;
}

class LocalView final : public View {
public:
  bool isLive() const override { return true; }

  /// Pages that were never copied follow the file by themselves.
  void forget(std::span<const Extent> Copied) override {
    for (Extent Pages : Copied)
      madvise(pointerTo(Pages.Begin), Pages.size(), MADV_DONTNEED);
  }

  void update(const Changes &) override {}
  bool resolveFault(Address) override { return false; }
};

class RemoteView final : public View {
public:
  explicit RemoteView(std::function<void(Extent)> Fetch) : Fetch(std::move(Fetch)) {}

  static bool clear() {
    return std::ranges::all_of(layout::shared(), [](Extent Range) {
      return mapAt(Range.Begin, Range.size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS);
    });
  }

  bool isLive() const override { return false; }

  void forget(std::span<const Extent>) override {
    for (Extent Range : layout::shared())
      if (mprotect(pointerTo(Range.Begin), Range.size(), PROT_NONE) != 0)
        std::abort();
    Stale = std::exchange(Present, {});
  }

  void update(const Changes &Committed) override {
    for (Address Block : Committed.Blocks) {
      if (Present.erase(Block) == 0)
        continue;
      for (Extent Range : layout::shared())
        if (Extent Part{std::max(Block, Range.Begin), std::min(Block + BlockSize, Range.End)};
            Part.Begin < Part.End && mprotect(pointerTo(Part.Begin), Part.size(), PROT_NONE) != 0)
          std::abort();
    }
    for (const Patch &Write : Committed.Lines)
      if (Present.contains(alignDown(Write.Line, BlockSize)))
        Write.apply();
  }

  bool resolveFault(Address Where) override {
    std::array<Extent, 3> Shared = layout::shared();
    auto *Range =
        std::ranges::find_if(Shared, [&](Extent Candidate) { return Candidate.contains(Where); });
    Address First = alignDown(Where, BlockSize);
    if (Range == Shared.end() || Present.contains(First))
      return false;

    // Read further ahead the more of the neighbourhood is already in use.
    size_t Blocks = 1;
    while (Blocks < MostBlocksAhead && Present.contains(First - Blocks * BlockSize))
      Blocks *= 2;
    Address End = First + BlockSize;
    while (End < First + Blocks * BlockSize && End < Range->End && !Present.contains(End))
      End += BlockSize;
    // What the last region used costs only a digest, and is likely to be used again.
    while (Stale.erase(First - BlockSize) != 0 && !Present.contains(First - BlockSize) &&
           End - First < LongestFetch / 2)
      First -= BlockSize;
    while (Stale.erase(End) != 0 && !Present.contains(End) && End - First < LongestFetch)
      End += BlockSize;
    Extent Wanted{std::max(First, Range->Begin), std::min(End, Range->End)};
    if (mprotect(pointerTo(Wanted.Begin), Wanted.size(), PROT_READ | PROT_WRITE) != 0)
      return false;
    Fetch(Wanted);
    for (Address Block = First; Block < End; Block += BlockSize)
      Present.insert(Block);
    return true;
  }

private:
  static constexpr size_t BlockSize = FetchBlock;
  static constexpr size_t LongestFetch = 16 * MiB;
  static constexpr size_t MostBlocksAhead = 32;

  std::function<void(Extent)> Fetch;
  std::unordered_set<Address> Present;
  std::unordered_set<Address> Stale;
};

} // namespace

std::unique_ptr<View> mapLocalView(int MemoryFile) {
  for (Extent Range : layout::shared())
    if (!mapAt(Range.Begin, Range.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE, MemoryFile,
               Range.Begin))
      return nullptr;
  if (!mapAt(layout::LiveOffset, layout::End, PROT_READ, MAP_SHARED, MemoryFile) ||
      !mapAt(layout::Logs.Begin, layout::Logs.size(), PROT_READ | PROT_WRITE, MAP_SHARED,
             MemoryFile, layout::Logs.Begin))
    return nullptr;
  return std::make_unique<LocalView>();
}

std::unique_ptr<View> mapRemoteView(std::function<void(Extent)> Fetch) {
  if (!RemoteView::clear())
    return nullptr;
  return std::make_unique<RemoteView>(std::move(Fetch));
}

} // namespace specc
