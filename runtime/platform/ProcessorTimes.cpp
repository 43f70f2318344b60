#include "platform/ProcessorTimes.h"

#include <algorithm>
#include <charconv>
#include <sys/resource.h>
#include <unistd.h>
#include <vector>

namespace specc {
namespace {

/// Those on the file's first line.
std::vector<uint64_t> numbersIn(const std::string &Path) {
  std::string Text = readFile(Path.c_str());
  std::vector<uint64_t> Numbers;
  const char *End = Text.data() + std::min(Text.find('\n'), Text.size());
  for (const char *Next = Text.data(); Next < End; ++Next)
    if (*Next >= '0' && *Next <= '9')
      Next = std::from_chars(Next, End, Numbers.emplace_back()).ptr;
  return Numbers;
}

Seconds usageOf(__rusage_who_t Who) {
  rusage Used{};
  getrusage(Who, &Used);
  return Seconds(Used.ru_utime.tv_sec + Used.ru_stime.tv_sec) +
         1e-6 * Seconds(Used.ru_utime.tv_usec + Used.ru_stime.tv_usec);
}

} // namespace

std::optional<ProcessorTimes> processorTimes() {
  constexpr size_t Idle = 3, WaitingForDisk = 4;
  constexpr const char *Children = "/proc/thread-self/children";
  std::vector<uint64_t> Own = numbersIn("/proc/self/schedstat");
  std::vector<uint64_t> Machine = numbersIn("/proc/stat");
  if (Own.size() < 2 || Machine.size() <= WaitingForDisk || access(Children, R_OK) != 0)
    return std::nullopt;
  Seconds Available =
      usageOf(RUSAGE_SELF) + usageOf(RUSAGE_CHILDREN) +
      Seconds(Machine[Idle] + Machine[WaitingForDisk]) / Seconds(sysconf(_SC_CLK_TCK));
  for (uint64_t Child : numbersIn(Children))
    if (auto Theirs = numbersIn("/proc/" + std::to_string(Child) + "/schedstat"); !Theirs.empty())
      Available += 1e-9 * Seconds(Theirs[0]);
  return ProcessorTimes{1e-9 * Seconds(Own[0]), 1e-9 * Seconds(Own[1]), Available};
}

} // namespace specc
