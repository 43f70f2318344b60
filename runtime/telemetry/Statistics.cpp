#include "telemetry/Statistics.h"

#include "memory/HiddenState.h"
#include "platform/System.h"

#include "specc/abi.h"
#include "telemetry/Json.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <utility>

namespace specc {
namespace {

constexpr int FormatVersion = 1;

/// The compiler may make several blocks of one place in the source.
struct Entry {
  specc_kind Kind;
  std::string_view Location;
  BlockStatistics Counts;
};

constexpr std::pair<const char *, uint64_t BlockStatistics::*> Counters[] = {
    {"tasks_committed", &BlockStatistics::Committed},
    {"tasks_squashed", &BlockStatistics::Squashed},
    {"ahead_of_commit", &BlockStatistics::Ahead},
    {"finished_out_of_order", &BlockStatistics::Overtook},
    {"survived_squash", &BlockStatistics::Survived},
    {"committed_on_guess", &BlockStatistics::OnGuesses},
    {"committed_by_submasters", &BlockStatistics::BySubmasters},
    {"wrong_path", &BlockStatistics::WrongPath},
    {"forecasts", &BlockStatistics::Forecasts},
    {"leaps", &BlockStatistics::Leaps},
    {"tails", &BlockStatistics::Tails},
    {"iterations_on_slaves", &BlockStatistics::IterationsOnSlaves},
    {"iterations_in_place", &BlockStatistics::IterationsInPlace},
    {"calls_in_place", &BlockStatistics::Forks},
    {"lines_written", &BlockStatistics::LinesWritten}};

constexpr std::pair<const char *, Seconds BlockStatistics::*> Times[] = {
    {"seconds", &BlockStatistics::Wall},
    {"parallel_seconds", &BlockStatistics::ParallelWall},
    {"parallel_work", &BlockStatistics::ParallelWork},
    {"failed_seconds", &BlockStatistics::Failed},
    {"transfer_seconds", &BlockStatistics::Transfer},
    {"setup_seconds", &BlockStatistics::Setup},
    {"busy_in_place", &BlockStatistics::BusyInPlace}};

std::vector<Entry> entriesOf(std::span<const BlockStatistics> Blocks) {
  std::vector<Entry> Entries;
  std::map<std::pair<specc_kind, std::string_view>, size_t> Places;
  auto Add = [&](specc_kind Kind, std::string_view Location, const BlockStatistics &Counts) {
    auto [Place, IsNew] = Places.try_emplace({Kind, Location}, Entries.size());
    if (IsNew)
      Entries.push_back({Kind, Location, {}});
    BlockStatistics &Total = Entries[Place->second].Counts;
    for (auto [Name, Counter] : Counters)
      Total.*Counter += Counts.*Counter;
    // A loop that is also a stage is timed as both.
    Seconds Wall = std::max(Total.Wall, Counts.Wall);
    for (auto [Name, Time] : Times)
      Total.*Time += Counts.*Time;
    Total.Wall = Wall;
    for (size_t By = 0; By < Total.Guesses.size(); ++By)
      for (size_t Right : {0, 1})
        Total.Guesses[By][Right] += Counts.Guesses[By][Right];
    for (const auto &[Cause, Count] : Counts.Conflicts)
      Total.Conflicts[Cause] += Count;
    for (const auto &[Why, Count] : Counts.Endings)
      Total.Endings[Why] += Count;
  };
  for (size_t Index = 0; Index < Blocks.size(); ++Index) {
    const specc_block &Block = specc_program_v1.blocks[Index];
    if (Block.native && Block.stage_count == 0)
      Add(SPECC_LOOP, Block.location, Blocks[Index]);
    for (unsigned Stage = 0; Stage < Block.stage_count; ++Stage)
      Add(Block.stages[Stage].kind, Block.stages[Stage].location, Blocks[Index].Stages[Stage]);
  }
  return Entries;
}

void writeBlock(FILE *File, const Entry &Block) {
  const BlockStatistics &Counts = Block.Counts;
  std::fprintf(File, R"(    {"kind": "%s", "location": %.*s,)", KindNames.at(Block.Kind),
               int(Block.Location.size()), Block.Location.data());
  for (auto [Name, Counter] : Counters)
    std::fprintf(File, "\n     \"%s\": %" PRIu64 ",", Name, Counts.*Counter);
  for (auto [Name, Time] : Times)
    std::fprintf(File, "\n     \"%s\": %s,", Name, jsonNumber(Counts.*Time).c_str());
  for (size_t By = 0; By < Counts.Guesses.size(); ++By)
    std::fprintf(File, R"(%s"%s": {"right": %)" PRIu64 R"(, "wrong": %)" PRIu64 "}",
                 By == 0 ? "\n     \"guesses\": {" : ", ", PredictorNames.at(By),
                 Counts.Guesses[By][1], Counts.Guesses[By][0]);
  std::fputs("},\n     \"conflicts\": [", File);
  std::vector<std::pair<BlockStatistics::Conflict, uint64_t>> Conflicts(Counts.Conflicts.begin(),
                                                                        Counts.Conflicts.end());
  std::ranges::stable_sort(Conflicts, std::greater(), [](const auto &Each) { return Each.second; });
  const char *Separator = "";
  for (const auto &[Cause, Count] : Conflicts)
    std::fprintf(File,
                 "%s\n"
                 R"(       {"variable": %s, "written_at": %s, "read_at": %s, "count": %)" PRIu64
                 "}",
                 std::exchange(Separator, ","),
                 variableAt(Cause.Read != 0 ? Cause.Read : Cause.Write, Cause.Hidden),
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

const char *variableAt(uint64_t Site, Address Where) {
  if (!layout::Hidden.contains(Where))
    return specc_program_v1.sites[Site].variable;
  size_t Offset = Where - layout::Hidden.Begin;
  if (Offset >= offsetof(HiddenState, StandardStreams))
    return R"("a standard stream")";
  if (Offset >= offsetof(HiddenState, Input))
    return R"("input")";
  if (Offset >= offsetof(HiddenState, Errno))
    return R"("errno")";
  return Offset >= offsetof(HiddenState, Rand48) ? R"j("drand48()")j" : R"j("rand()")j";
}

std::vector<BlockStatistics> emptyStatistics() {
  std::vector<BlockStatistics> Blocks(specc_program_v1.block_count);
  for (size_t Index = 0; Index < Blocks.size(); ++Index)
    Blocks[Index].Stages.resize(specc_program_v1.blocks[Index].stage_count);
  return Blocks;
}

void writeStatistics(FILE *File, const SlaveStatistics &Slaves,
                     std::span<const BlockStatistics> Blocks) {
  uint64_t Committed = 0;
  uint64_t Squashed = 0;
  std::vector<Entry> Entries = entriesOf(Blocks);
  for (const Entry &Each : Entries) {
    Committed += Each.Counts.Committed;
    Squashed += Each.Counts.Squashed;
  }
  std::fprintf(File,
               "{\n  \"version\": %d,\n  \"slaves\": %u,\n  \"tasks_committed\": %" PRIu64
               ",\n  \"tasks_squashed\": %" PRIu64 ",\n",
               FormatVersion, Slaves.Answered, Committed, Squashed);
  std::fprintf(
      File, "  \"bytes_through_master\": %" PRIu64 ",\n  \"bytes_between_slaves\": %" PRIu64 ",\n",
      Slaves.BytesThroughMaster, Slaves.BytesBetweenSlaves);
  std::fprintf(File, "  \"bytes_shared_on_hosts\": %" PRIu64 ",\n", Slaves.BytesSharedOnHosts);
  if (!Slaves.Failure.empty())
    std::fprintf(File, "  \"no_slaves_because\": %s,\n", jsonString(Slaves.Failure).c_str());
  std::fputs("  \"blocks\": [", File);
  const char *Separator = "\n";
  for (const Entry &Each : Entries) {
    std::fputs(std::exchange(Separator, ",\n"), File);
    writeBlock(File, Each);
  }
  std::fputs("\n  ]\n}\n", File);
}

} // namespace specc
