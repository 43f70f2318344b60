#include "support/Mappings.h"

#include "support/System.h"

#include <charconv>
#include <ranges>

namespace specc {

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

} // namespace specc
