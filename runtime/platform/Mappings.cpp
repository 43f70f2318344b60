#include "platform/Mappings.h"

#include "platform/System.h"

#include <charconv>
#include <ranges>
#include <sys/mman.h>

namespace specc {
namespace {

int protectionFor(Access How) {
  return How == Access::None ? PROT_NONE
                             : PROT_READ | PROT_WRITE | (How == Access::Code ? PROT_EXEC : 0);
}

} // namespace

std::vector<Mapping> readMappings() {
  std::vector<Mapping> All;
  std::string Text = readFile("/proc/self/maps");
  for (auto Line : std::views::split(std::string_view(Text), '\n')) {
    if (Line.empty())
      continue;
    const char *Next = Line.data();
    auto Number = [&](int Base) {
      uint64_t Value = 0;
      Next = std::from_chars(Next, Line.data() + Line.size(), Value, Base).ptr + 1;
      return Value;
    };
    // begin-end rwxs offset major:minor inode path
    Mapping &Made = All.emplace_back(Extent{Number(16), Number(16)});
    Made.Readable = Next[0] == 'r';
    Made.Writable = Next[1] == 'w';
    Made.Shared = Next[3] == 's';
    Next += sizeof "rwxs";
    Made.Offset = Number(16);
    Made.File = {Number(16), Number(16), Number(10)};
  }
  return All;
}

bool mapMemory(Extent Range, Access How, bool Replaces) {
  int Flags = (How == Access::Shared ? MAP_SHARED : MAP_PRIVATE) |
              (Replaces ? MAP_FIXED : MAP_FIXED_NOREPLACE) | MAP_ANONYMOUS | MAP_NORESERVE;
  return mmap(pointerTo(Range.Begin), Range.size(), protectionFor(How), Flags, -1, 0) != MAP_FAILED;
}

bool protect(Extent Range, Access How) {
  return mprotect(pointerTo(Range.Begin), Range.size(), protectionFor(How)) == 0;
}

bool makeExecutable(Extent Range) {
  return mprotect(pointerTo(Range.Begin), Range.size(), PROT_READ | PROT_EXEC) == 0;
}

void preferHugePages(Extent Range) { madvise(pointerTo(Range.Begin), Range.size(), MADV_HUGEPAGE); }

bool releasePrivate(Extent Range) {
  return madvise(pointerTo(Range.Begin), Range.size(), MADV_DONTNEED) == 0;
}
void releaseShared(Extent Range) { madvise(pointerTo(Range.Begin), Range.size(), MADV_REMOVE); }

void Unmap::operator()(char *Pages) const { munmap(Pages, Size); }

ScratchPages mapScratch(size_t Size) {
  void *Pages = mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return {Pages == MAP_FAILED ? nullptr : static_cast<char *>(Pages), {Size}};
}

ScratchPages moveAside(Extent Range) {
  // Huge pages stay whole if they keep their alignment.
  constexpr size_t HugePage = 2 * MiB;
  ScratchPages Room{reserve(Range.size() + HugePage), {Range.size() + HugePage}};
  if (!Room)
    return Room;
  char *Target = Room.get() + (Range.Begin - addressOf(Room.get())) % HugePage;
  Room.reset();
  void *Moved = mremap(pointerTo(Range.Begin), Range.size(), Range.size(),
                       MREMAP_MAYMOVE | MREMAP_FIXED, Target);
  return {Moved == MAP_FAILED ? nullptr : Target, {Range.size()}};
}

void *mapShared(size_t Size) {
  void *Pages = mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return Pages == MAP_FAILED ? nullptr : Pages;
}

size_t residentBytes() {
  std::string Pages = readFile("/proc/self/statm"); // The size, and then this.
  return PageSize * std::strtoul(Pages.c_str() + Pages.find(' ') + 1, nullptr, 10);
}

} // namespace specc
