#include "slave/Tracker.h"

#include "slave/Task.h"

#include <algorithm>
#include <asm/prctl.h>
#include <ranges>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace specc {
namespace {

// The bits of a shadow byte beyond those of the ABI.
constexpr uint8_t Exposed = 16; ///< Read before it was written.
/// All but those that speak for whole words.
constexpr uint8_t OwnBits = 31;

constexpr uint8_t MayAdd = SPECC_MAY_ADD_4 | SPECC_MAY_ADD_8;
constexpr uint8_t Read = SPECC_MAY_READ | Exposed;
constexpr uint8_t Written = SPECC_MAY_READ | SPECC_MAY_WRITE | MayAdd;

/// Shadow bytes are handled eight at a time, as sets with one low bit a byte.
constexpr uint64_t AllBytes = 0x0101010101010101;

/// Above the shadow: for each line, 1 plus its place in the log if it is pinned.
constexpr Address IndexOffset = alignDown(layout::ShadowOffset, TiB) + 2 * TiB;

uint8_t *shadowOf(Address Where) { return pointerTo<uint8_t>(Where + layout::ShadowOffset); }
uint32_t &indexOf(Address Where) { return pointerTo<uint32_t>(IndexOffset)[Where / LineSize]; }

uint64_t bytesWith(uint64_t Shadow, uint8_t Bit) { return Shadow / Bit & AllBytes; }

/// The bytes that have only been added to.
uint64_t summedBytes(uint64_t Shadow) {
  return (bytesWith(Shadow, SPECC_MAY_ADD_4) | bytesWith(Shadow, SPECC_MAY_ADD_8)) &
         ~bytesWith(Shadow, SPECC_MAY_WRITE);
}

/// Once a sum is looked at or overwritten, its starting value matters after all.
void settleSums(uint64_t &Shadow, uint64_t Touched) {
  uint64_t Summed = summedBytes(Shadow);
  if ((Summed & Touched) != 0)
    Shadow |= Summed * (Read | Written);
}

uint64_t withSummaries(uint64_t Shadow) {
  constexpr uint32_t HalfBytes = AllBytes >> 32;
  constexpr uint64_t OnlyReadable = SPECC_MAY_READ_4 & ~SPECC_MAY_WRITE_4 & ~SPECC_MAY_READ_8;
  uint64_t Readable = bytesWith(Shadow, SPECC_MAY_READ);
  uint64_t Writable = bytesWith(Shadow, SPECC_MAY_WRITE);
  auto OfHalf = [&](unsigned Shift) -> uint64_t {
    return uint32_t(Writable >> Shift) == HalfBytes   ? uint64_t(SPECC_MAY_WRITE_4)
           : uint32_t(Readable >> Shift) == HalfBytes ? OnlyReadable
                                                      : 0;
  };
  uint64_t First = Writable == AllBytes   ? uint64_t(SPECC_MAY_WRITE_8)
                   : Readable == AllBytes ? SPECC_MAY_READ_8 | (OfHalf(0) & SPECC_MAY_WRITE_4)
                                          : OfHalf(0);
  return (Shadow & AllBytes * OwnBits) | First | OfHalf(32) << 32;
}

uint64_t &shadowWordOf(Address Word) { return *reinterpret_cast<uint64_t *>(shadowOf(Word)); }

ByteMask lineMask(Address Line, uint8_t Bit) {
  ByteMask Mask = 0;
  for (size_t At = 0; At < LineSize; At += 16) {
    __m128i Shadow = _mm_load_si128(reinterpret_cast<__m128i *>(shadowOf(Line + At)));
    Mask |= ByteMask(_mm_movemask_epi8(_mm_slli_epi64(Shadow, 7 - __builtin_ctz(Bit)))) << At;
  }
  return Mask;
}

bool mapFixed(Address Where, size_t Size) {
  Size += Where % PageSize;
  Where = alignDown(Where, PageSize);
  return mmap(pointerTo(Where), Size, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
              0) != MAP_FAILED;
}

void release(Address Where, size_t Size) {
  madvise(pointerTo(alignDown(Where, PageSize)), Size + Where % PageSize, MADV_DONTNEED);
}

/// For memory that is the same in every task, or the task's own.
void permitForGood(Address Where, size_t Size, Extent Within, uint8_t Permission) {
  Address Begin = std::max(alignDown(Where, 256), Within.Begin);
  Address End = std::min(alignUp(Where + Size, 256), Within.End);
  if ((*shadowOf(Where) & *shadowOf(Where + Size - 1) & OwnBits) == Permission)
    return;
  std::memset(shadowOf(Begin), Permission, End - Begin);
  for (Address Word = alignDown(Begin, 8); Word < End; Word += 8)
    shadowWordOf(Word) = withSummaries(shadowWordOf(Word));
}

} // namespace

bool Tracker::prepare(bool LiveView) {
  Live = LiveView;
  Lines = reinterpret_cast<PinnedLine *>(reserve(MostLines * sizeof(PinnedLine)));
  return Lines && mapFixed(layout::ShadowOffset, layout::End) &&
         mapFixed(IndexOffset, layout::End / LineSize * sizeof(uint32_t)) &&
         mapFixed(layout::TaskMemory.Begin, layout::TaskMemory.size()) &&
         mapFixed(addressOf(&indexOf(layout::TaskStack.Begin)),
                  layout::TaskStack.size() / LineSize * sizeof(uint32_t)) &&
         mapFixed(addressOf(shadowOf(layout::TaskMemory.Begin)), layout::TaskMemory.size()) &&
         syscall(SYS_arch_prctl, ARCH_SET_GS, layout::ShadowOffset) == 0;
}

void Tracker::begin(std::span<const Patch> Inputs, Address NewSuspect, Extent Stack) {
  Inherited = Stack;
  std::memset(shadowOf(Stack.Begin), 0, Stack.size());
  Suspect = NewSuspect;
  ++TaskNumber;
  for (const Patch &Input : Inputs) {
    peek(Input.Line);
    Replaced.push_back(Patch::of(Input.Line, pointerTo(Input.Line), LineSize));
    Input.apply();
  }
  for (PinnedLine &Entry : std::span(Lines, LineCount))
    std::memcpy(Entry.Before.data(), pointerTo(Entry.Line), LineSize);
}

bool Tracker::isShared(Address Where, size_t Size, bool Writing) {
  if (Size == 0)
    return false;
  if (Inherited.contains(Where, Size))
    return true;
  if (layout::TaskMemory.contains(Where, Size)) {
    if (Size <= LineSize) // Longer ranges have no inline test to satisfy.
      permitForGood(Where, Size,
                    Where < Inherited.Begin ? Extent{layout::TaskStack.Begin, Inherited.Begin}
                                            : layout::PrivateHeap,
                    Written);
    return false;
  }
  for (Extent Range : layout::shared())
    if (Range.contains(Where, Size))
      return true;
  if (Writing || !layout::constants().contains(Where, Size))
    endTask(Outcome::Ended, "touches memory outside the shared space");
  if (Size <= LineSize)
    permitForGood(Where, Size, layout::constants(), SPECC_MAY_READ);
  return false;
}

bool Tracker::isKnown(Address Where, size_t Size, uint8_t Permission) {
  if (Size <= LineSize / 2)
    return false;
  KnownRange &Entry = Known[(Where + Permission) * 0x9e3779b97f4a7c15 >> 56];
  if (Entry.Where == Where && Entry.Size >= Size && Entry.Task == TaskNumber &&
      Entry.Permission == Permission)
    return true;
  Entry = {Where, Size, TaskNumber, Permission};
  return false;
}

void Tracker::pin(Address Line) {
  if (LineCount == MostLines)
    endTask(Outcome::Overflow, "touches more than 64 MiB");
  PinnedLine &Entry = Lines[LineCount];
  Entry.Line = Line;
  Entry.ReadSite = Entry.WriteSite = 0;
  bool Changing = Live && !Inherited.contains(Line);
  std::memcpy(Entry.Before.data(), pointerTo(Line + (Changing ? layout::LiveOffset : 0)), LineSize);
  if (Changing)
    std::memcpy(pointerTo(Line), Entry.Before.data(), LineSize);
  indexOf(Line) = ++LineCount;
}

void Tracker::peek(Address Where) {
  if (!layout::constants().contains(Where) &&
      (!layout::TaskMemory.contains(Where) || Inherited.contains(Where)) &&
      isShared(Where, 1, false) && indexOf(Where) == 0)
    pin(alignDown(Where, LineSize));
}

void Tracker::blame(Address Word, uint64_t Bytes, unsigned Site, bool Writing) {
  bool HitsSuspect = Word == alignDown(Suspect, 8) && (Bytes >> Suspect % 8 * 8 & 1) != 0;
  if (Word / LineSize == Suspect / LineSize && !HitsSuspect)
    return;
  PinnedLine &Entry = Lines[indexOf(Word) - 1];
  if (Writing)
    Entry.WriteSite = Site;
  else if (Entry.ReadSite == 0)
    Entry.ReadSite = Site;
}

template <typename Visitor> void Tracker::visitWords(Address Where, size_t Size, Visitor Visit) {
  Address End = Where + Size;
  uint64_t Touched = AllBytes << Where % 8 * 8;
  for (Address Word = alignDown(Where, 8); Word < End; Word += 8) {
    if (End - Word < 8)
      Touched &= AllBytes >> (8 - (End - Word)) * 8;
    uint64_t Shadow = shadowWordOf(Word);
    if (Shadow == 0 && indexOf(Word) == 0)
      pin(alignDown(Word, LineSize));
    Visit(Word, Shadow, Touched);
    shadowWordOf(Word) = withSummaries(Shadow);
    Touched = AllBytes;
  }
}

void Tracker::read(Address Where, size_t Size, unsigned Site) {
  if (!isShared(Where, Size, false) || isKnown(Where, Size, SPECC_MAY_READ))
    return;
  visitWords(Where, Size, [&](Address Word, uint64_t &Shadow, uint64_t Touched) {
    uint64_t Fresh = Touched & ~bytesWith(Shadow, SPECC_MAY_READ);
    if (Fresh == 0)
      return;
    settleSums(Shadow, Fresh);
    Shadow |= Fresh * Read;
    if (Suspect != 0)
      blame(Word, Fresh, Site, false);
  });
}

void Tracker::write(Address Where, size_t Size, unsigned Site) {
  if (!isShared(Where, Size, true) || isKnown(Where, Size, SPECC_MAY_WRITE))
    return;
  visitWords(Where, Size, [&](Address Word, uint64_t &Shadow, uint64_t Touched) {
    settleSums(Shadow, Touched);
    Shadow |= Touched * Written;
    if (Suspect != 0)
      blame(Word, Touched, Site, true);
  });
}

void Tracker::add(Address Where, size_t Size, size_t Width, unsigned Site) {
  if (Where % Width != 0) {
    read(Where, Size, Site);
    write(Where, Size, Site);
    return;
  }
  uint8_t Permission = Width == 4 ? SPECC_MAY_ADD_4 : SPECC_MAY_ADD_8;
  if (!isShared(Where, Size, true) || isKnown(Where, Size, Permission))
    return;
  visitWords(Where, Size, [&](Address Word, uint64_t &Shadow, uint64_t Touched) {
    uint64_t Fresh = Touched & ~bytesWith(Shadow, Permission);
    if ((Shadow & Fresh * OwnBits) == 0) {
      Shadow |= Fresh * Permission;
    } else {
      settleSums(Shadow, Fresh);
      Shadow |= (Fresh & ~bytesWith(Shadow, SPECC_MAY_READ)) * Read | Fresh * Written;
    }
    if (Suspect != 0)
      blame(Word, Touched, Site, true);
  });
}

std::vector<Patch> Tracker::reads() const {
  std::vector<Patch> Reads;
  for (const PinnedLine &Entry : std::span(Lines, LineCount))
    if (ByteMask Mask = lineMask(Entry.Line, Exposed))
      Reads.push_back({Entry.Line, Mask, Entry.ReadSite, Entry.Before});
  return Reads;
}

std::vector<Patch> Tracker::view() const {
  std::vector<Patch> Seen;
  for (const PinnedLine &Entry : std::span(Lines, LineCount))
    if (!Inherited.contains(Entry.Line))
      Seen.push_back(Patch::of(Entry.Line, pointerTo(Entry.Line), LineSize));
  return Seen;
}

void Tracker::collectWrites(std::vector<Patch> &Writes, std::vector<Sum> &Sums) const {
  Writes.reserve(LineCount);
  for (const PinnedLine &Entry : std::span(Lines, LineCount)) {
    ByteMask Stored = lineMask(Entry.Line, SPECC_MAY_WRITE);
    if (Stored != 0) {
      Patch &Write = Writes.emplace_back(Entry.Line, Stored, Entry.WriteSite);
      std::memcpy(Write.Bytes.data(), pointerTo(Entry.Line), LineSize);
    }
    for (size_t Width : {4, 8}) {
      ByteMask Summed =
          lineMask(Entry.Line, Width == 4 ? SPECC_MAY_ADD_4 : SPECC_MAY_ADD_8) & ~Stored;
      while (Summed != 0) {
        size_t At = __builtin_ctzll(Summed);
        Summed &= ~maskOf(At, Width);
        uint64_t Before = 0;
        uint64_t After = 0;
        std::memcpy(&Before, &Entry.Before[At], Width);
        std::memcpy(&After, pointerTo(Entry.Line + At), Width);
        if (After != Before)
          Sums.push_back({Entry.Line + At, Width, After - Before});
      }
    }
  }
}

void Tracker::undo() {
  Address LastPage = 0;
  for (const PinnedLine &Entry : std::span(Lines, LineCount)) {
    std::memcpy(pointerTo(Entry.Line), Entry.Before.data(), LineSize);
    std::memset(shadowOf(Entry.Line), 0, LineSize);
    indexOf(Entry.Line) = 0;
    Address Page = alignDown(Entry.Line, PageSize);
    if (std::exchange(LastPage, Page) != Page)
      CopiedPages.insert(Page);
  }
  for (const Patch &Original : std::views::reverse(Replaced))
    Original.apply();
  Replaced.clear();
  LineCount = 0;
}

std::vector<Extent> Tracker::takeCopiedPages() {
  std::vector<Address> Pages(CopiedPages.begin(), CopiedPages.end());
  CopiedPages.clear();
  std::ranges::sort(Pages);
  std::vector<Extent> Runs;
  for (Address Page : Pages) {
    if (Runs.empty() || Runs.back().End != Page)
      Runs.push_back({Page, Page});
    Runs.back().End += PageSize;
  }
  // Keeping a little shadow saves its page faults in the next region.
  if (Pages.size() * PageSize > 4 * MiB)
    for (Extent Run : Runs) {
      release(addressOf(shadowOf(Run.Begin)), Run.size());
      release(addressOf(&indexOf(Run.Begin)), Run.size() / LineSize * sizeof(uint32_t));
    }
  return Runs;
}

} // namespace specc
