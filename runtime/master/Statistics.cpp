#include "master/Statistics.h"

#include "memory/HiddenState.h"
#include "support/System.h"

#include "specc/abi.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <utility>

namespace specc {
namespace {

constexpr int FormatVersion = 1;

const char *variableOf(const BlockStatistics::Conflict &Cause) {
  if (Cause.Hidden == 0)
    return specc_program_v1.sites[Cause.Read != 0 ? Cause.Read : Cause.Write].variable;
  size_t Offset = Cause.Hidden - layout::Hidden.Begin;
  if (Offset >= offsetof(HiddenState, InputPosition))
    return R"("input")";
  if (Offset >= offsetof(HiddenState, Errno))
    return R"("errno")";
  return Offset >= offsetof(HiddenState, Rand48) ? R"j("drand48()")j" : R"j("rand()")j";
}

void writeBlock(FILE *File, const specc_block &Block, const BlockStatistics &Counts) {
  std::fprintf(File, R"(    {"kind": "loop", "location": %s,)", Block.location);
  for (auto [Name, Count] : {std::pair("tasks_committed", Counts.Committed),
                             {"tasks_squashed", Counts.Squashed},
                             {"ahead_of_commit", Counts.Ahead},
                             {"forecasts", Counts.Forecasts},
                             {"tails", Counts.Tails},
                             {"iterations_on_slaves", Counts.IterationsOnSlaves},
                             {"iterations_in_place", Counts.IterationsInPlace}})
    std::fprintf(File, "\n     \"%s\": %" PRIu64 ",", Name, Count);
  std::fputs("\n     \"conflicts\": [", File);
  std::vector<std::pair<BlockStatistics::Conflict, uint64_t>> Conflicts(Counts.Conflicts.begin(),
                                                                        Counts.Conflicts.end());
  std::ranges::stable_sort(Conflicts, std::greater(), [](const auto &Each) { return Each.second; });
  const char *Separator = "";
  for (const auto &[Cause, Count] : Conflicts)
    std::fprintf(File,
                 "%s\n"
                 R"(       {"variable": %s, "written_at": %s, "read_at": %s, "count": %)" PRIu64
                 "}",
                 std::exchange(Separator, ","), variableOf(Cause),
                 specc_program_v1.sites[Cause.Write].location,
                 specc_program_v1.sites[Cause.Read].location, Count);
  std::fputs("],\n     \"given_back\": [", File);
  Separator = "";
  for (const auto &[Why, Count] : Counts.Endings)
    std::fprintf(File, R"(%s{"reason": "%s", "count": %)" PRIu64 "}",
                 std::exchange(Separator, ", "), Why.c_str(), Count);
  std::fputs("]}", File);
}

} // namespace

void BlockStatistics::noteWrites(std::span<const Patch> Writes) {
  constexpr size_t MostLines = 1 << 16;
  if (Writers.size() > MostLines)
    Writers.clear();
  for (const Patch &Write : Writes.first(std::min(Writes.size(), MostLines)))
    Writers[Write.Line] = Write.Site;
}

void BlockStatistics::noteConflict(const Patch &Stale) {
  auto Writer = Writers.find(Stale.Line);
  ++Conflicts[{Stale.Site, Writer == Writers.end() ? 0 : Writer->second,
               layout::Hidden.contains(Stale.Line) ? Stale.Line : 0}];
}

void writeStatistics(const std::string &Path, unsigned Slaves,
                     std::span<const BlockStatistics> Blocks) {
  FILE *File = std::fopen(Path.c_str(), "we");
  if (!File)
    return warn("SPECC_STATS: cannot write " + Path + ": " + std::strerror(errno));
  uint64_t Committed = 0;
  uint64_t Squashed = 0;
  for (const BlockStatistics &Counts : Blocks) {
    Committed += Counts.Committed;
    Squashed += Counts.Squashed;
  }
  std::fprintf(File,
               "{\n  \"version\": %d,\n  \"slaves\": %u,\n  \"tasks_committed\": %" PRIu64
               ",\n  \"tasks_squashed\": %" PRIu64 ",\n  \"blocks\": [",
               FormatVersion, Slaves, Committed, Squashed);
  const char *Separator = "\n";
  for (size_t Index = 0; Index < Blocks.size(); ++Index) {
    if (!specc_program_v1.blocks[Index].native)
      continue;
    std::fputs(std::exchange(Separator, ",\n"), File);
    writeBlock(File, specc_program_v1.blocks[Index], Blocks[Index]);
  }
  std::fputs("\n  ]\n}\n", File);
  if (std::fclose(File) != 0)
    warn("SPECC_STATS: cannot write " + Path + ": " + std::strerror(errno));
}

} // namespace specc
