#include "slave/Tracker.h"

#include "memory/CommitClock.h"
#include "platform/Image.h"
#include "platform/Mappings.h"
#include "slave/Task.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

specc_permit specc_permits[4][SPECC_PERMITS];
specc_rows specc_row_permits[4][SPECC_PERMITS];
specc_interval specc_comparands[SPECC_STAMP_GROUPS];

namespace specc {
namespace {

/// Read before it was written. Without SPECC_MAY_READ, it was only compared as a stamp.
constexpr uint8_t Exposed = SPECC_MAY_COMPARE;
/// All but those that speak for whole words.
constexpr uint8_t OwnBits = 31;

constexpr uint8_t MayAdd = SPECC_MAY_ADD_4 | SPECC_MAY_ADD_8;
constexpr uint8_t Read = SPECC_MAY_READ | Exposed;
constexpr uint8_t Written = SPECC_MAY_READ | SPECC_MAY_WRITE | MayAdd;

/// Shadow bytes are handled eight at a time, as sets with one low bit a byte.
constexpr uint64_t AllBytes = 0x0101010101010101;

struct PageState {
  /// The last task that touched it, and the last commit that the view has of it.
  uint32_t Task;
  uint32_t Commit;
  /// The last task that took a digest from here on.
  uint32_t Digested;
};

uint8_t *shadowOf(Address Where) {
  return pointerTo<uint8_t>(layout::fold(Where) + layout::ShadowOffset);
}
Extent wholePagesOfShadow(Extent Range) {
  Address Begin = addressOf(shadowOf(Range.Begin));
  return {alignUp(Begin, PageSize), alignDown(Begin + Range.size(), PageSize)};
}
/// 1 plus the line's place in the log, if it is pinned.
uint32_t &indexOf(Address Where) {
  return pointerTo<uint32_t>(layout::LineIndex)[layout::fold(Where) / LineSize];
}
PageState &pageOf(Address Where) {
  return pointerTo<PageState>(layout::PageIndex)[layout::fold(Where) / PageSize];
}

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

unsigned missingIn(Address Sixteen, uint8_t Bit) {
  __m128i Shadow = _mm_loadu_si128(reinterpret_cast<__m128i *>(shadowOf(Sixteen)));
  return ~_mm_movemask_epi8(_mm_slli_epi64(Shadow, 7 - __builtin_ctz(Bit))) & 0xffff;
}

/// Where the bytes with that bit end, going up or down. It may stop once it is past the limit.
Address permittedUpTo(Address From, Address Limit, uint8_t Bit) {
  for (; From < Limit; From += 16)
    if (unsigned Missing = missingIn(From, Bit))
      return From + std::countr_zero(Missing);
  return From;
}
Address permittedDownTo(Address From, Address Limit, uint8_t Bit) {
  for (; From > Limit; From -= 16)
    if (unsigned Missing = missingIn(From - 16, Bit))
      return From - std::countl_zero(uint16_t(Missing));
  return From;
}

bool isPermitted(Address Where, size_t Size, uint8_t Bit) {
  return Size > LineSize / 2 && permittedUpTo(Where, Where + Size, Bit) - Where >= Size;
}

bool arePermitted(const specc_rows &Rows, uint8_t Bit) {
  // A longer row pays for its own call.
  if (Rows.size == 0 || Rows.size > PageSize || Rows.repeats > UINT16_MAX)
    return false;
  for (uint64_t Left = Rows.repeats + 1; Left != 0; --Left)
    if (Address Row = Rows.first + (Left - 1) * Rows.stride;
        permittedUpTo(Row, Row + Rows.size, Bit) - Row < Rows.size)
      return false;
  return true;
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

bool Tracker::prepare(View &Given) {
  Memory = &Given;
  for (Extent Each : image().Bound)
    BoundEnd = Each.End;
  Lines = reinterpret_cast<PinnedLine *>(reserve(MostLines * sizeof(PinnedLine)));
  return Lines && mapMemory(layout::Tracking, Access::Private) &&
         mapMemory(layout::TaskMemory, Access::Private) && setSegmentBase(layout::ShadowOffset);
}

void Tracker::begin(std::span<const Patch> Inputs, Address NewSuspect, Extent Stack, bool Bulk) {
  InBulk = Bulk;
  Inherited = Stack;
  std::memset(shadowOf(Stack.Begin), 0, Stack.size());
  Suspect = NewSuspect;
  ++TaskNumber;
  for (const Patch &Input : Inputs) {
    if (Inherited.contains(Input.Line) || Memory->contains(Input.Line, LineSize)) {
      if (indexOf(Input.Line) == 0)
        pin(Input.Line);
      Replaced.push_back(Patch::of(Input.Line, pointerTo(Input.Line), LineSize));
      storeInView(Input);
    }
  }
  for (PinnedLine &Entry : std::span(Lines, LineCount))
    std::memcpy(Entry.Before.data(), pointerTo(Entry.Line), LineSize);
}

bool Tracker::isShared(Address Where, size_t Size, bool Writing) {
  if (Size == 0)
    return false;
  bool IsPinned = Where % LineSize + Size <= LineSize && Where >= BoundEnd && indexOf(Where) != 0;
  if (IsPinned || Inherited.contains(Where, Size))
    return true;
  if (layout::TaskMemory.contains(Where, Size)) {
    if (Size <= LineSize) // Longer ranges have no inline test to satisfy.
      permitForGood(Where, Size, Where < Inherited.Begin ? ownStack() : layout::PrivateHeap,
                    Written);
    return false;
  }
  if (Memory->contains(Where, Size) &&
      (Where >= BoundEnd || !image().Bound.overlaps({Where, Where + Size})))
    return true;
  Extent Constants = image().Constants.around(Where);
  if (Constants.size() == 0 && (isInClone() || isInMaster()))
    Constants = image().LibraryConstants.around(Where);
  if (Writing || !Constants.contains(Where, Size))
    endTask(Outcome::Ended, "touches a library's variable or a shared mapping, or crashes");
  if (Size <= LineSize)
    permitForGood(Where, Size, Constants, SPECC_MAY_READ);
  return false;
}

/// From here on, the page changes only by the task's own writes.
void Tracker::touch(Address Page) {
  PageState &State = pageOf(Page);
  if (State.Task == uint32_t(TaskNumber))
    return;
  TouchedPages += std::exchange(State.Task, TaskNumber) == 0 ? 1 : 0;
  if (uint32_t Last = Memory->isLocal() ? lastCommitTo(Page).load() : 0;
      Last > std::max(State.Commit, CommitsSeen)) {
    KeepErrno Keep;
    State.Commit = Last;
    Memory->refresh(Page);
  }
}

void Tracker::pin(Address Line) {
  if (LineCount == MostLines)
    endTask(Outcome::Overflow, "touches more than 64 MiB");
  touch(alignDown(Line, PageSize));
  PinnedLine &Entry = Lines[LineCount];
  Entry.Line = Line;
  Entry.ReadSite = Entry.WriteSite = 0;
  Entry.Stamps = 0;
  std::memcpy(Entry.Before.data(), pointerTo(Line), LineSize);
  indexOf(Line) = ++LineCount;
}

void Tracker::entrust(Warden &Given) {
  Keeper = &Given;
  Inherited.Begin = Inherited.End;
}

Extent Tracker::admitted(Extent Range, bool Writes, unsigned Site) {
  Extent Around = Keeper->admit(Range, Writes, Site);
  return Range.Begin < BoundEnd ? Around.within(image().Bound.gapAround(Range.Begin))
                                : Around.within({BoundEnd, UINTPTR_MAX});
}

void Tracker::permit(Extent Range, uint8_t Bits) {
  uint64_t Whole = withSummaries(AllBytes * Bits);
  uint64_t Changed = 0;
  for (Address Word = alignDown(Range.Begin, 8); Word < Range.End; Word += 8) {
    uint64_t &Shadow = shadowWordOf(Word);
    uint64_t Before = Shadow;
    Extent Part = Range.within({Word, Word + 8});
    uint64_t Touched = AllBytes >> (8 - Part.size()) * 8 << Part.Begin % 8 * 8;
    Shadow = Touched == AllBytes && (Shadow == 0 || Bits == Written)
                 ? Whole
                 : withSummaries(Shadow | Touched * Bits);
    Changed |= Shadow ^ Before;
  }
  // Stand-ins report all accesses, also those that are permitted already.
  if (Changed != 0)
    Permitted.push_back({alignDown(Range.Begin, 8), alignUp(Range.End, 8)});
}

void Tracker::permitReading(Extent Range) { permit(Range, Read); }

bool Tracker::isEntrusted(Address Where, size_t Size, uint8_t Bits, unsigned Site) {
  if (Keeper && isShared(Where, Size, Bits == Written))
    permit(admitted({Where, Where + Size}, Bits == Written, Site)
               .within({alignDown(Where, LineSize),
                        alignUp(Where + std::min(Size, LineSize), LineSize)}),
           Bits);
  return Keeper != nullptr;
}

void Tracker::revoke() {
  for (Extent Each : Permitted)
    std::memset(shadowOf(Each.Begin), 0, Each.size());
  Permitted.clear();
  for (specc_permit *Each : Permits)
    *Each = {};
  Permits.clear();
  for (specc_rows *Each : RowPermits)
    *Each = {};
  RowPermits.clear();
  if (std::exchange(NextLarge, 0) != 0)
    Large = {};
}

void Tracker::peek(Address Where) {
  if (Keeper)
    return read(Where, LineSize - Where % LineSize, 0);
  if (indexOf(Where) == 0 && (Inherited.contains(Where) || Memory->contains(Where, 1)) &&
      !Owned.contains(Where))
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

/// Marks the whole lines at the start of a range that the task has not touched. Returns their size.
size_t Tracker::markFreshLines(Address Where, size_t Size, uint8_t Bits, unsigned Site) {
  uint64_t Pattern = withSummaries(AllBytes * Bits);
  Address Line = Where;
  for (; Where + Size - Line >= LineSize && indexOf(Line) == 0 &&
         Line != alignDown(Suspect, LineSize);
       Line += LineSize) {
    pin(Line);
    std::fill_n(&shadowWordOf(Line), LineSize / 8, Pattern);
    (Bits == Read ? Lines[LineCount - 1].ReadSite : Lines[LineCount - 1].WriteSite) = Site;
  }
  return Line - Where;
}

/// `Fresh`: what the bytes of an untouched line become, or 0 if each word must be visited.
template <typename Visitor>
void Tracker::visitWords(Address Where, size_t Size, uint8_t Fresh, unsigned Site, Visitor Visit) {
  Address End = Where + Size;
  uint64_t Touched = AllBytes << Where % 8 * 8;
  for (Address Word = alignDown(Where, 8); Word < End; Word += 8) {
    if (Fresh != 0 && Word % LineSize == 0 && Touched == AllBytes && End - Word >= LineSize) {
      Word += markFreshLines(Word, End - Word, Fresh, Site);
      if (Word == End)
        break;
    }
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

Extent Tracker::own(Extent Block) {
  // Fewer pages cost less to track than to map.
  constexpr size_t Least = 128 * KiB;
  Extent Pages{alignUp(Block.Begin, PageSize), alignDown(Block.End, PageSize)};
  if (!InBulk || !isInClone() || Block.size() < Least ||
      !Memory->contains(Block.Begin, Block.size()))
    return {};
  // It may lie where another block of this task lay.
  for (Address Page = Pages.Begin; Page < Pages.End; Page += PageSize)
    if (pageOf(Page).Task == uint32_t(TaskNumber))
      return {};
  KeepErrno Keep;
  for (Address Page = Pages.Begin; Page < Pages.End; Page += PageSize)
    pageOf(Page).Task = TaskNumber;
  Memory->own(Pages);
  preferHugePages(wholePagesOfShadow(Pages));
  Owned.add(Pages);
  return Pages;
}

template <typename Visitor> bool Tracker::splitAtOwned(Address Where, size_t Size, Visitor Visit) {
  if (Owned.empty() || !Owned.overlaps({Where, Where + Size}))
    return false;
  if (Extent Pages = Owned.around(Where); Size <= LineSize && Pages.contains(Where, Size)) {
    permitForGood(Where, Size, Pages, Written);
    return true;
  }
  for (Extent Part : Owned.gapsIn({Where, Where + Size}))
    Visit(Part.Begin, Part.size());
  return true;
}

bool Tracker::digest(Address Block, unsigned Site) {
  if (pageOf(Block).Digested == uint32_t(TaskNumber))
    return true;
  if (Suspect - Block < DigestedSize)
    return false;
  for (Address Page = Block; Page < Block + DigestedSize; Page += PageSize)
    if (pageOf(Page).Task == uint32_t(TaskNumber))
      return false;
  for (Address Page = Block; Page < Block + DigestedSize; Page += PageSize)
    touch(Page);
  pageOf(Block).Digested = TaskNumber;
  Digests.push_back(Patch::digesting(Block, Site));
  return true;
}

void Tracker::read(Address Where, size_t Size, unsigned Site) {
  if (isEntrusted(Where, Size, Read, Site) ||
      splitAtOwned(Where, Size, [&](Address At, size_t Part) { read(At, Part, Site); }) ||
      !isShared(Where, Size, false) || isPermitted(Where, Size, SPECC_MAY_READ))
    return;
  Address End = Where + Size;
  if (InBulk && Size >= DigestedSize && !Inherited.contains(Where))
    for (Address Block = alignUp(Where, DigestedSize); Block + DigestedSize <= End;
         Block += DigestedSize)
      if (digest(Block, Site)) {
        readLines(Where, Block - Where, Site);
        Where = Block + DigestedSize;
      }
  readLines(Where, End - Where, Site);
}

void Tracker::readLines(Address Where, size_t Size, unsigned Site) {
  if (Size == 0)
    return;
  visitWords(Where, Size, Read, Site, [&](Address Word, uint64_t &Shadow, uint64_t Touched) {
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
  if (isEntrusted(Where, Size, Written, Site) ||
      splitAtOwned(Where, Size, [&](Address At, size_t Part) { write(At, Part, Site); }) ||
      !isShared(Where, Size, true) || isPermitted(Where, Size, SPECC_MAY_WRITE))
    return;
  visitWords(Where, Size, Written, Site, [&](Address Word, uint64_t &Shadow, uint64_t Touched) {
    settleSums(Shadow, Touched);
    Shadow &= ~((Touched & ~bytesWith(Shadow, SPECC_MAY_READ)) * Exposed);
    Shadow |= Touched * Written;
    if (Suspect != 0)
      blame(Word, Touched, Site, true);
  });
}

void Tracker::add(Address Where, size_t Size, size_t Width, unsigned Site) {
  if (Where % Width != 0 || Keeper) {
    read(Where, Size, Site);
    write(Where, Size, Site);
    return;
  }
  uint8_t Permission = Width == 4 ? SPECC_MAY_ADD_4 : SPECC_MAY_ADD_8;
  if (splitAtOwned(Where, Size, [&](Address At, size_t Part) { add(At, Part, Width, Site); }) ||
      !isShared(Where, Size, true) || isPermitted(Where, Size, Permission))
    return;
  visitWords(Where, Size, 0, Site, [&](Address Word, uint64_t &Shadow, uint64_t Touched) {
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

void Tracker::compare(Address Where, size_t Size, unsigned Site, unsigned Group,
                      uint64_t Comparand) {
  specc_interval &Compared = specc_comparands[Group];
  if ((std::exchange(ComparedGroups, ComparedGroups | 1U << Group) >> Group & 1) == 0)
    Compared = {Comparand, 0};
  uint64_t Lowest = std::min(Compared.lowest, Comparand);
  Compared = {Lowest, std::max(Compared.lowest + Compared.span, Comparand) - Lowest};

  if (Where % Size != 0 || Keeper || Owned.contains(Where))
    return read(Where, Size, Site);
  if (!isShared(Where, Size, false))
    return;
  peek(Where);
  PinnedLine &Entry = Lines[indexOf(Where) - 1];
  uint64_t Touched = AllBytes >> (8 - Size) * 8 << Where % 8 * 8;
  uint64_t &Shadow = shadowWordOf(alignDown(Where, 8));
  if ((Shadow & Touched * (OwnBits & ~Exposed)) != 0 ||
      (Entry.Stamps != 0 && (Entry.StampSize != Size || Entry.StampGroup != Group)))
    return read(Where, Size, Site);
  Shadow |= Touched * Exposed;
  Entry.Stamps |= maskOf(Where % LineSize, Size);
  Entry.StampSize = Size;
  Entry.StampGroup = Group;
  if (Suspect != 0)
    blame(alignDown(Where, 8), Touched, Site, false);
}

void Tracker::range(Address Where, size_t Size, unsigned Site, unsigned Kind, unsigned Number) {
  constexpr size_t LargeRange = 4 * KiB;
  constexpr unsigned MissesPerGrant = 16;
  auto Bit = uint8_t(1 << Kind);
  // Short rows of a table take the permit from each other, so it seldom pays to renew it, unless
  // the last miss was in the same row.
  bool SameRow = Where - std::exchange(LastMissed[Number], Where) < LineSize;
  if (Size == 0 || (!SameRow && Size <= 4 * LineSize &&
                    permittedUpTo(Where, Where + Size, Bit) - Where >= Size &&
                    ++ShortMisses[Number] % MissesPerGrant != 0))
    return;
  specc_permit &Permit = specc_permits[Kind][Number];
  Extent Old{Permit.begin, Permit.begin + Permit.size};
  auto Grant = [&](Extent Covered) {
    if (Permit.size == 0)
      Permits.push_back(&Permit);
    Permit = {Covered.Begin, Covered.size()};
  };
  for (Extent Each : std::span(Large[Kind]).first(NextLarge == 0 ? 0 : Large[Kind].size()))
    if (Each.contains(Where, Size))
      return Grant(Each);
  if (ownStack().contains(Where, Size))
    return Grant(ownStack());
  if (layout::PrivateHeap.contains(Where, Size))
    return Grant(layout::PrivateHeap);
  if (Extent Pages = Owned.around(Where); Pages.contains(Where, Size))
    return Grant(Pages);
  if (Extent Range{Where, Where + Size}; Keeper)
    return Grant(isShared(Where, Size, Bit != SPECC_MAY_READ)
                     ? admitted(Range, Bit != SPECC_MAY_READ, Site)
                     : Range);

  // Looking around costs about as much as looking at the range.
  size_t Reach = Size + 4 * LineSize;
  Address End = permittedUpTo(Where, Where + Size + Reach, Bit);
  if (End - Where < Size) {
    if (Bit >= SPECC_MAY_ADD_4)
      add(Where, Size, Bit, Site);
    else
      Bit == SPECC_MAY_READ ? read(Where, Size, Site) : write(Where, Size, Site);
    End = Where + Size;
  }
  Extent Covered{Where, End};
  if (Old.End < Where || Old.Begin > End)
    Covered.Begin = permittedDownTo(Where, Where - std::min(Reach, Where - PageSize), Bit);
  if (Old.End >= Covered.Begin && Old.Begin <= End)
    Covered = {std::min(Old.Begin, Covered.Begin), std::max(Old.End, End)};
  Grant(Covered);
  if (Size >= LargeRange) {
    Large[Kind][NextLarge++ % Large[Kind].size()] = Covered;
    if (Bit == SPECC_MAY_WRITE)
      Large[0][NextLarge % Large[0].size()] = Covered;
  }
}

void Tracker::permitRows(const specc_rows &Wanted, unsigned Kind, unsigned Number) {
  specc_rows &Permit = specc_row_permits[Kind][Number];
  // Wide tables and tall ones would otherwise take the permit from each other.
  specc_rows Both{Wanted.first, Wanted.stride, std::max(Wanted.size, Permit.size),
                  std::max(Wanted.repeats, Permit.repeats)};
  for (const specc_rows &Rows : {Both, Wanted})
    if (arePermitted(Rows, 1 << Kind)) {
      if (Permit.size == 0)
        RowPermits.push_back(&Permit);
      Permit = Rows;
      return;
    }
}

std::vector<Patch> Tracker::reads() const {
  std::vector<Patch> Reads;
  for (const PinnedLine &Entry : std::span(Lines, LineCount)) {
    ByteMask Mask = lineMask(Entry.Line, Exposed);
    if (Entry.Stamps != 0) {
      Patch Stamps{Entry.Line, Entry.Stamps, Entry.ReadSite, Entry.StampSize};
      std::memcpy(Stamps.Bytes.data(), &specc_comparands[Entry.StampGroup], sizeof(specc_interval));
      // A stamp that may have been found equal counts by its value.
      ByteMask Matches = Stamps.matchesIn(Entry.Before.data());
      Mask = (Mask & lineMask(Entry.Line, SPECC_MAY_READ)) | Matches;
      Stamps.Mask &= ~Matches;
      if (Stamps.Mask != 0)
        Reads.push_back(Stamps);
    }
    if (Mask != 0)
      Reads.push_back(
          {.Line = Entry.Line, .Mask = Mask, .Site = Entry.ReadSite, .Bytes = Entry.Before});
  }
  Reads.insert(Reads.end(), Digests.begin(), Digests.end());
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
  for (const PinnedLine &Entry : std::span(Lines, LineCount)) {
    // In the master, the library's `malloc` may have changed other bytes of the line. Elsewhere, a
    // page that was only read must not be copied.
    if (Memory->isMaster())
      Patch{.Line = Entry.Line,
            .Mask = lineMask(Entry.Line, SPECC_MAY_ADD_4) | lineMask(Entry.Line, SPECC_MAY_ADD_8),
            .Bytes = Entry.Before}
          .apply();
    else if (std::memcmp(pointerTo(Entry.Line), Entry.Before.data(), LineSize) != 0)
      std::memcpy(pointerTo(Entry.Line), Entry.Before.data(), LineSize);
    std::memset(shadowOf(Entry.Line), 0, LineSize);
    indexOf(Entry.Line) = 0;
  }
  for (const Patch &Original : std::views::reverse(Replaced))
    storeInView(Original);
  Replaced.clear();
  Digests.clear();
  for (Extent Pages : std::exchange(Owned, {})) {
    Memory->disown(Pages);
    releasePrivate(wholePagesOfShadow(Pages));
    std::memset(shadowOf(Pages.Begin), 0, PageSize);
    std::memset(shadowOf(Pages.End - PageSize), 0, PageSize);
  }
  revoke();
  Keeper = nullptr;
  LineCount = ComparedGroups = 0;
}

void Tracker::shrink() {
  // Keeping a little shadow saves its page faults in the next region.
  if (touchedBytes() <= 4 * MiB)
    return;
  releasePrivate(layout::Tracking);
  TouchedPages = 0;
}

} // namespace specc
