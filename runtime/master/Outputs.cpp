#include "master/Outputs.h"

#include "master/Runtime.h"
#include "platform/Process.h"
#include "platform/ProcessorTimes.h"
#include "telemetry/Json.h"
#include "telemetry/StackProfile.h"

#include <cinttypes>
#include <cstring>
#include <unistd.h>

namespace specc {
namespace {

constexpr int TraceVersion = 1;
constexpr const char *ClearLine = "\r\033[K";

Runtime *Subject;
int Original;
Seconds ShownAt;
StackProfile *Stacks;
std::optional<ProcessorTimes> AtStart;

/// What a report needs to find the executable and the sources, and to name the run.
std::string describeProgram() {
  JsonList Command;
  std::string Words = readFile("/proc/self/cmdline");
  for (size_t At = 0; At < Words.size(); At += std::strlen(&Words[At]) + 1)
    Command.add(jsonString(&Words[At]));
  return JsonList()
      .set("executable", jsonString(executablePath()))
      .set("build_id", '"' + jsonNumber(specc_program_v1.build_id) + '"')
      .set("command", Command.array())
      .set("threads", !isSingleThreaded())
      .object();
}

std::string describeProcessors() {
  std::optional<ProcessorTimes> AtEnd = processorTimes();
  if (!AtStart || !AtEnd)
    return "null";
  return JsonList()
      .set("running", AtEnd->Running - AtStart->Running)
      .set("queued", AtEnd->Queued - AtStart->Queued)
      .set("available", AtEnd->Available - AtStart->Available)
      .object();
}

SlaveStatistics statisticsOf(const Cluster &Slaves) {
  return {Slaves.everAnswered(), Slaves.failure(), Slaves.traffic().ThroughMaster,
          Slaves.traffic().BetweenSlaves, Slaves.traffic().SharedOnHosts};
}

std::string describeBlock(Runtime &Shared, unsigned Id) {
  const specc_block &Block = specc_program_v1.blocks[Id];
  if (!Block.native)
    return "null";
  JsonList Stages;
  for (const specc_stage &Each : std::span(Block.stages, Block.stage_count))
    Stages.add(JsonList()
                   .set("location", Each.location)
                   .set("kind", '"' + std::string(KindNames.at(Each.kind)) + '"')
                   .set("heavy", Each.heavy != 0)
                   .set("successors", Each.successors)
                   .set("needs", Each.needs)
                   .set("may_need", Each.may_need)
                   .object());
  const LoopHistory *Known = Shared.LoopRecords[Id] ? &Shared.LoopRecords[Id]->Depths[0] : nullptr;
  return "\n" +
         JsonList()
             .set("location", Block.location)
             .set("tracked", Block.tracked != nullptr)
             .set("forecast", Block.forecast != nullptr)
             .set("tail", Block.tail != nullptr)
             .set("delegating", Block.delegating != nullptr)
             .set("in_place", Block.in_place != nullptr)
             .set("doubtful", Block.doubtful != 0)
             .set("inspection", Shared.Sequential ? Shared.Sequential->inspectionTime(Id) : -1)
             .set("iteration_seconds", Known ? Known->PerIteration : 0)
             .set("trips", Known ? Known->LastLength : 0)
             .set("stages", Stages.array())
             .object();
}

void writeTrace(FILE *File, Runtime &Shared) {
  JsonList Blocks;
  for (unsigned Id = 0; Id < specc_program_v1.block_count; ++Id)
    Blocks.add(describeBlock(Shared, Id));
  JsonList Trace;
  Trace.set("format", R"("specc trace")")
      .set("version", TraceVersion)
      .set("seconds", now() - Shared.Loops.StartedAt)
      .set("workers", Shared.Sequential ? 1 : Shared.Config.Slaves)
      .set("remote", Shared.Slaves.isRemote())
      .set("forced", Shared.Config.forced())
      .set("program", describeProgram())
      .set("processors", describeProcessors())
      .set("outline", specc_program_v1.outline)
      .set("blocks", Blocks.array())
      .set("totals", Shared.Books.Events.totalsAsJson())
      .set("timeline", Shared.Books.Events.spansAsJson(Shared.Loops.StartedAt))
      .set("stacks", Stacks->asJson(Shared.Loops.StartedAt));
  if (Shared.Sequential)
    Trace.set("tree", Shared.Sequential->Tree.asJson())
        .set("samples", Shared.Sequential->samplesAsJson());
  std::string Text = Trace.set("statistics", "").object();
  Text.back() = '\n';
  std::fputs(Text.c_str(), File);
  writeStatistics(File, statisticsOf(Shared.Slaves), Shared.Books.Blocks);
  std::fputs("}\n", File);
}

void save(const std::string &Variable, const std::string &Path, void (*Write)(FILE *)) {
  if (Path.empty())
    return;
  FILE *File = std::fopen(Path.c_str(), "we");
  if (File)
    Write(File);
  if (!File || std::fclose(File) != 0)
    warn(Variable + ": cannot write " + Path + ": " + std::strerror(errno));
}

} // namespace

void arrangeOutputs(Runtime &Shared) {
  Shared.Config.Progress &= isatty(STDERR_FILENO) != 0;
  if (!Shared.Config.wantsCauses() && !Shared.Config.Progress)
    return;
  Original = processId();
  Subject = &Shared;
  if (!Shared.Config.TraceFile.empty()) {
    Stacks = new StackProfile;
    AtStart = processorTimes();
    setProfilingTick([] { Stacks->tick(!ProgramState::InRuntime && specc_speculating == 0); });
  }
  std::ignore = std::atexit([] {
    if (processId() != Original)
      return;
    setProfilingTick(nullptr);
    if (ShownAt != 0)
      dprintf(STDERR_FILENO, "%s", ClearLine);
    // The program may call `exit` inside a loop.
    for (size_t Id = 0; Id < Subject->LoopRecords.size(); ++Id)
      if (const auto &Record = Subject->LoopRecords[Id]; Record && !Record->Active.empty())
        Subject->Books.Blocks[Id].Wall += now() - Record->EnteredAt;
    save("SPECC_STATS", Subject->Config.StatisticsFile, [](FILE *File) {
      writeStatistics(File, statisticsOf(Subject->Slaves), Subject->Books.Blocks);
    });
    save("SPECC_TRACE", Subject->Config.TraceFile, [](FILE *File) { writeTrace(File, *Subject); });
  });
}

void showProgress(unsigned Block, uint64_t Done, uint64_t Total) {
  constexpr Seconds Interval = 0.2;
  if (!Subject || !Subject->Config.Progress || now() < ShownAt + Interval)
    return;
  Runtime &Shared = *Subject;
  ShownAt = now();
  uint64_t Committed = 0;
  uint64_t Squashed = 0;
  for (const BlockStatistics &Each : Shared.Books.Blocks) {
    Committed += Each.Committed;
    Squashed += Each.Squashed;
  }
  // The file's name, without the quotes of the table.
  std::string_view Place = specc_program_v1.blocks[Block].location;
  Place = Place.substr(0, Place.size() - 1).substr(Place.find_last_of("/\"", Place.size() - 2) + 1);
  std::string Length = Total == 0 ? "" : " of " + std::to_string(Total);
  dprintf(STDERR_FILENO,
          "%s%.0f s, %.*s, iteration %" PRIu64 "%s, %" PRIu64 " committed, %" PRIu64 " squashed\r",
          ClearLine, ShownAt - Shared.Loops.StartedAt, int(Place.size()), Place.data(), Done,
          Length.c_str(), Committed, Squashed);
}

} // namespace specc
