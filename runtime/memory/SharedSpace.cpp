#include "memory/SharedSpace.h"

#include "support/Signals.h"
#include "support/System.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace specc {
namespace {

/// Moving memory in pieces bounds how much of it exists twice.
constexpr size_t MovePiece = 8 * MiB;

Address heapTop() { return alignUp(addressOf(sbrk(0)), PageSize); }

bool isZeroPage(Address Page) {
  const char *Bytes = pointerTo(Page);
  return Bytes[0] == 0 && std::memcmp(Bytes, Bytes + 1, PageSize - 1) == 0;
}

bool mapFile(int File, Extent Range, int Sharing) {
  return Range.size() == 0 ||
         mmap(pointerTo(Range.Begin), Range.size(), PROT_READ | PROT_WRITE,
              Sharing | MAP_FIXED | MAP_NORESERVE, File, off_t(Range.Begin)) != MAP_FAILED;
}

/// Untouched memory stays a hole in the file.
bool writeNonZeroPages(int File, Extent Range) {
  for (Address Page = Range.Begin; Page < Range.End;) {
    Address RunEnd = Page;
    while (RunEnd < Range.End && !isZeroPage(RunEnd))
      RunEnd += PageSize;
    auto Size = ssize_t(RunEnd - Page);
    if (Size != 0 && pwrite(File, pointerTo(Page), Size, off_t(Page)) != Size)
      return false;
    Page = RunEnd + PageSize;
  }
  return true;
}

} // namespace

bool SharedSpace::placeHeap() {
  // The gap below the heap would count towards this limit.
  if (rlimit Limit{}; getrlimit(RLIMIT_DATA, &Limit) != 0 || Limit.rlim_cur != RLIM_INFINITY)
    return false;
  // A preloaded allocator would keep its blocks elsewhere.
  if (dlsym(RTLD_NEXT, "malloc") != dlsym(RTLD_NEXT, "__libc_malloc"))
    return false;
  // In steps, so that no request looks larger than the machine's memory.
  for (Address Top = heapTop(); Top < layout::Heap.Begin;) {
    Address Next = std::min(Top + 256 * MiB, layout::Heap.Begin);
    if (brk(pointerTo(Next)) != 0)
      return false;
    munmap(pointerTo(Top), Next - Top);
    Top = Next;
  }
  // Large blocks must come from the heap too. The trim threshold is the one
  // that glibc reaches by itself in a program that frees large blocks.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 64 * MiB);
  return true;
}

Extent SharedSpace::placeStack() {
  // Frames with hooks are larger, and must not overflow where the plain
  // program's would fit.
  constexpr size_t Headroom = 8;
  rlimit Limit{};
  getrlimit(RLIMIT_STACK, &Limit);
  size_t Size =
      Headroom *
      alignUp(std::min<rlim_t>(Limit.rlim_cur, layout::Stack.size() / Headroom), PageSize);
  Address Begin = layout::Stack.End - Size;
  if (mmap(pointerTo(Begin), layout::Hidden.End - Begin, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED)
    Stack = {Begin, layout::Stack.End};
  return Stack;
}

int SharedSpace::file() {
  if (File >= 0)
    return File;
  rlimit Limit{};
  getrlimit(RLIMIT_FSIZE, &Limit);
  if (Limit.rlim_cur < layout::Logs.End) { // ftruncate would raise SIGXFSZ.
    errno = EFBIG;
    return -1;
  }
  int Made = memfd_create("specc", MFD_CLOEXEC);
  if (Made >= 0 && ftruncate(Made, layout::Logs.End) == 0)
    File = hideDescriptor(Made);
  return File;
}

bool SharedSpace::moveToFile(Extent Range, Address FirstUsed) const {
  if (!mapFile(File, {Range.Begin, FirstUsed}, MAP_SHARED))
    return false;
  for (Address Begin = FirstUsed; Begin < Range.End; Begin += MovePiece) {
    Extent Piece{Begin, std::min(Begin + MovePiece, Range.End)};
    if (!writeNonZeroPages(File, Piece) || !mapFile(File, Piece, MAP_SHARED))
      return false;
  }
  return true;
}

bool SharedSpace::share() {
  if (FixedPartsShared && heapTop() <= HeapEnd)
    return true;
  if (file() < 0)
    return false;

  // Nothing may change between a copy and the mapping that replaces it: not by
  // a signal handler, and not by running on the stack that is being moved.
  BlockedSignals Quiet = BlockedSignals::all();
  static std::array<char, 64 * KiB> SideStack;
  Address StackUsed = alignDown(addressOf(&Quiet), PageSize) - PageSize;
  bool Moved = false;
  runOnStack(SideStack, [&] {
    Extent Grown{HeapEnd, std::max(HeapEnd, heapTop())};
    bool Ok = FixedPartsShared || (moveToFile(layout::variables(), layout::variables().Begin) &&
                                   moveToFile({Stack.Begin, layout::Hidden.End}, StackUsed));
    FixedPartsShared = true;
    Moved = Ok && moveToFile(Grown, Grown.Begin);
    if (Moved)
      HeapEnd = Grown.End;
  });
  // A heap that shrank would come back as private memory.
  mallopt(M_TRIM_THRESHOLD, -1);
  return Moved;
}

size_t SharedSpace::unsharedBytes() const {
  return (FixedPartsShared ? 0 : layout::variables().size()) +
         (std::max(HeapEnd, heapTop()) - HeapEnd);
}

std::array<Extent, 3> SharedSpace::sharedRanges() const {
  return {layout::variables(), Extent{layout::Heap.Begin, HeapEnd},
          Extent{Stack.Begin, layout::Hidden.End}};
}

void SharedSpace::releaseLogs() const {
  fallocate(File, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, layout::Logs.Begin,
            layout::Logs.size());
}

void SharedSpace::unshare() {
  // Nobody writes to the file from here on, so a private view is a copy.
  if (FixedPartsShared)
    for (Extent Range : sharedRanges())
      if (!mapFile(File, Range, MAP_PRIVATE))
        std::abort();
  if (File >= 0)
    close(File);
  File = -1;
  FixedPartsShared = false;
  HeapEnd = layout::Heap.Begin;
}

bool SharedSpace::contains(Address Where, size_t Size) const {
  return std::ranges::any_of(sharedRanges(),
                             [&](Extent Range) { return Range.contains(Where, Size); });
}

} // namespace specc
