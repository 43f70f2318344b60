#include "Trace/Trace.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

namespace specc::trace {

using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

namespace {

constexpr int64_t NewestVersion = 1;
constexpr uint64_t LargestFile = 256 << 20;
constexpr int DeepestNesting = 2000;

/// Takes names and fields in turn.
bool mapFields(ObjectMapper &Object) { return bool(Object); }
template <size_t Size, typename T, typename... Rest>
bool mapFields(ObjectMapper &Object, const char (&Name)[Size], T &Field, Rest &&...More) {
  return Object && Object.map(llvm::StringLiteral::withInnerNUL(Name), Field) &&
         mapFields(Object, More...);
}
template <typename... Ts> bool fromObject(const Value &Given, Path Where, Ts &&...Fields) {
  ObjectMapper Object(Given, Where);
  return mapFields(Object, Fields...);
}

/// The same for fields that the first release did not write.
bool mapAdded(ObjectMapper &Object) { return bool(Object); }
template <size_t Size, typename T, typename... Rest>
bool mapAdded(ObjectMapper &Object, const char (&Name)[Size], T &Field, Rest &&...More) {
  return Object && Object.mapOptional(llvm::StringLiteral::withInnerNUL(Name), Field) &&
         mapAdded(Object, More...);
}
template <typename... Ts> bool fromAdded(const Value &Given, Path Where, Ts &&...Fields) {
  ObjectMapper Object(Given, Where);
  return mapAdded(Object, Fields...);
}

template <typename... Ts> bool fromTuple(const Value &Given, Path Where, Ts &...Fields) {
  const llvm::json::Array *Items = Given.getAsArray();
  size_t Next = 0;
  return Items && Items->size() >= sizeof...(Ts) &&
         (fromJSON((*Items)[Next++], Fields, Where) && ...);
}

} // namespace

static bool fromJSON(const Value &Given, SourceBlock &To, Path Where) {
  return fromObject(Given, Where, "kind", To.Kind, "function", To.Function, "location", To.Location,
                    "source", To.Source, "plan", To.Plan, "depth", To.Depth) &&
         fromAdded(Given, Where, "last_line", To.LastLine, "refusal", To.Refusal, "detail",
                   To.Detail, "speculated", To.Speculated, "replayed", To.Replayed);
}

static bool fromJSON(const Value &Given, Stage &To, Path Where) {
  return fromObject(Given, Where, "kind", To.Kind, "location", To.Location, "heavy", To.Heavy,
                    "successors", To.Successors, "needs", To.Needs, "may_need", To.MayNeed);
}

static bool fromJSON(const Value &Given, Block &To, Path Where) {
  return fromObject(Given, Where, "location", To.Location, "tracked", To.Tracked, "forecast",
                    To.Forecast, "tail", To.Tail, "delegating", To.Delegating, "in_place",
                    To.InPlace, "doubtful", To.Doubtful, "inspection", To.Inspection, "stages",
                    To.Stages) &&
         fromAdded(Given, Where, "iteration_seconds", To.PerIteration, "trips", To.Trips);
}

static bool fromJSON(const Value &Given, Conflict &To, Path Where) {
  return fromObject(Given, Where, "variable", To.Variable, "written_at", To.WrittenAt, "read_at",
                    To.ReadAt, "count", To.Count);
}

static bool fromJSON(const Value &Given, Score &To, Path Where) {
  return fromObject(Given, Where, "right", To.Right, "wrong", To.Wrong);
}

static bool fromJSON(const Value &Given, Ending &To, Path Where) {
  return fromObject(Given, Where, "reason", To.Reason, "count", To.Count);
}

static bool fromJSON(const Value &Given, Statistics &To, Path Where) {
  return fromObject(Given, Where, "kind", To.Kind, "location", To.Location, "tasks_committed",
                    To.Committed, "tasks_squashed", To.Squashed, "forecasts", To.Forecasts, "tails",
                    To.Tails, "lines_written", To.LinesWritten, "iterations_on_slaves",
                    To.IterationsOnSlaves, "iterations_in_place", To.IterationsInPlace, "seconds",
                    To.Wall, "parallel_seconds", To.ParallelWall, "parallel_work", To.ParallelWork,
                    "failed_seconds", To.Failed, "guesses", To.Guesses, "conflicts", To.Conflicts,
                    "given_back", To.GivenBack, "ahead_of_commit", To.Ahead, "wrong_path",
                    To.WrongPath) &&
         fromAdded(Given, Where, "transfer_seconds", To.Transfer, "setup_seconds", To.Setup,
                   "busy_in_place", To.BusyInPlace);
}

static bool fromJSON(const Value &Given, StackSample &To, Path Where) {
  return fromTuple(Given, Where, To.At, To.Alone, To.Frames);
}

static bool fromJSON(const Value &Given, TracedProgram &To, Path Where) {
  return fromObject(Given, Where, "executable", To.Executable, "build_id", To.BuildId, "command",
                    To.Command, "threads", To.Threads);
}

static bool fromJSON(const Value &Given, ProcessorUse &To, Path Where) {
  return fromObject(Given, Where, "running", To.Running, "queued", To.Queued, "available",
                    To.Available);
}

static bool fromJSON(const Value &Given, Span &To, Path Where) {
  return fromTuple(Given, Where, To.Lane, To.What, To.Block, To.Stage, To.Begin, To.End, To.Busy,
                   To.Count);
}

static bool fromJSON(const Value &Given, Chunk &To, Path Where) {
  return fromTuple(Given, Where, To.Count, To.Time);
}

static bool fromJSON(const Value &Given, Node &To, Path Where) {
  return fromObject(Given, Where, "block", To.Block, "stage", To.Stage, "entries", To.Entries,
                    "start", To.Start, "seconds", To.Total, "chunks", To.Chunks, "children",
                    To.Children) &&
         To.Entries != 0;
}

static bool fromJSON(const Value &Given, Need &To, Path Where) {
  return fromTuple(Given, Where, To.Word, To.Distance, To.Foreseen, To.InHead, To.Cause.Variable,
                   To.Cause.WrittenAt, To.Cause.ReadAt);
}

static bool addLogEntry(const Value &Given, Sample &To, Path Where) {
  const llvm::json::Object *Entry = Given.getAsObject();
  if (!Entry || Entry->get("given_back"))
    return fromObject(Given, Where, "given_back", To.GivenBack);
  if (uint64_t Word = 0; Entry->get("word"))
    return fromObject(Given, Where, "word", Word) &&
           fromObject(Given, Where, "values", To.Series[Word]);
  if (Entry->get("initialization")) {
    Costs &Cost = To.Measured.emplace();
    return fromObject(Given, Where, "initialization", Cost.Initialization, "start-up", Cost.StartUp,
                      "transmission", Cost.Transmission, "deletion", Cost.Deletion, "sharing",
                      To.Sharing, "memory", To.Memory);
  }
  SampledTask &Task = To.Tasks.emplace_back();
  return fromObject(Given, Where, "count", Task.Count, "leaves", Task.Leaves, "seconds",
                    Task.Tracked, "forecast", Task.Forecast, "head", Task.Head, "tail", Task.Tail,
                    "update", Task.Update, "reads", Task.Reads, "writes", Task.Writes, "log",
                    Task.Log, "effects", Task.Effects, "needs", Task.Needs) &&
         fromAdded(Given, Where, "leaps", Task.Leaps) && Task.Count != 0;
}

static bool fromJSON(const Value &Given, Sample &To, Path Where) {
  if (!fromObject(Given, Where, "block", To.Block, "start", To.Start, "native", To.Native))
    return false;
  const llvm::json::Array *Log = Given.getAsObject()->getArray("log");
  return Log &&
         llvm::all_of(*Log, [&](const Value &Entry) { return addLogEntry(Entry, To, Where); });
}

static bool fromJSON(const Value &Given, Trace &To, Path Where) {
  if (!fromObject(Given, Where, "seconds", To.Length, "workers", To.Workers, "remote", To.Remote,
                  "outline", To.Outline, "blocks", To.Blocks, "totals", To.Totals, "timeline",
                  To.Timeline, "tree", To.Tree) ||
      !fromAdded(Given, Where, "forced", To.Forced, "program", To.Program, "processors",
                 To.Processors, "stacks", To.Stacks))
    return false;
  const Value *Counts = Given.getAsObject()->get("statistics");
  return Counts && fromObject(*Counts, Where.field("statistics"), "blocks", To.Counts) &&
         fromAdded(*Counts, Where.field("statistics"), "no_slaves_because", To.NoSlavesBecause) &&
         (!To.Tree || fromObject(Given, Where, "samples", To.Samples));
}

namespace {

bool exists(const Trace &Whole, uint64_t Id, uint64_t Stage = 0) {
  return Id < Whole.Blocks.size() && Whole.Blocks[Id] &&
         Stage < std::max<size_t>(Whole.Blocks[Id]->Stages.size(), 1);
}

bool hasSoundChildren(const Trace &Whole, const Node &Parent) {
  return llvm::all_of(Parent.Children, [&](const Node &Each) {
    return exists(Whole, Each.Block, std::max<int64_t>(Each.Stage, 0)) && Each.Total > 0 &&
           hasSoundChildren(Whole, Each) && llvm::all_of(Each.Chunks, [&](const Chunk &Part) {
             return Part.Time >= 0 && (Whole.Blocks[Each.Block]->Stages.empty() ||
                                       exists(Whole, Each.Block, Part.Count));
           });
  });
}

/// Whether every number that names something does.
bool isSound(const Trace &Whole) {
  constexpr uint64_t MostWorkers = 1024;
  return Whole.Length > 0 && Whole.Workers - 1 < MostWorkers &&
         (!Whole.Tree || hasSoundChildren(Whole, *Whole.Tree)) &&
         llvm::all_of(Whole.Blocks,
                      [](const auto &Each) { return !Each || Each->Stages.size() < 64; }) &&
         llvm::all_of(Whole.Timeline,
                      [&](const Span &Each) {
                        return Each.Lane <= Whole.Workers && exists(Whole, Each.Block, Each.Stage);
                      }) &&
         llvm::all_of(Whole.Samples, [&](const Sample &Each) { return exists(Whole, Each.Block); });
}

/// LLVM's parser recurses without a limit.
bool nestsTooDeeply(llvm::StringRef Text) {
  int Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size() && Depth <= DeepestNesting; At += Text[At] == '\\' ? 2 : 1) {
    InString ^= Text[At] == '"';
    Depth += InString ? 0
                      : int(Text[At] == '[' || Text[At] == '{') -
                            int(Text[At] == ']' || Text[At] == '}');
  }
  return Depth > DeepestNesting;
}

} // namespace

const Statistics *Trace::countsOf(const std::string &Kind, const std::string &Location) const {
  auto Found = llvm::find_if(Counts, [&](const Statistics &Each) {
    return Each.Kind == Kind && Each.Location == Location;
  });
  return Found == Counts.end() ? nullptr : &*Found;
}

const std::string &Trace::locationOf(const Span &Subject) const {
  const Block &Owner = *Blocks[Subject.Block];
  return Owner.Stages.empty() ? Owner.Location : Owner.Stages[Subject.Stage].Location;
}

std::string Trace::kindOf(const Span &Subject) const {
  const Block &Owner = *Blocks[Subject.Block];
  return Owner.Stages.empty() ? "loop" : Owner.Stages[Subject.Stage].Kind;
}

llvm::Expected<Trace> readTrace(llvm::StringRef File) {
  auto Fail = [&](const llvm::Twine &Why) {
    return llvm::createFileError(File, llvm::createStringError(Why));
  };
  if (uint64_t Size = 0; !llvm::sys::fs::file_size(File, Size) && Size > LargestFile)
    return Fail("it is not a specc trace: those are smaller than 256 MiB");
  auto Contents = llvm::MemoryBuffer::getFile(File);
  if (!Contents)
    return llvm::createFileError(File, Contents.getError());
  llvm::StringRef Text = (*Contents)->getBuffer();
  Text.consume_front("\xef\xbb\xbf");
  if (!Text.contains(R"("specc trace")") || nestsTooDeeply(Text))
    return Fail("it is not a specc trace; SPECC_TRACE=FILE makes a program write one");
  // A program's name and arguments may be in any encoding.
  llvm::Expected<Value> Parsed =
      llvm::json::parse(llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text));
  if (!Parsed)
    return Fail("the trace is cut short or damaged: " + toString(Parsed.takeError()));

  Path::Root Where("trace");
  int64_t Version = 0;
  if (fromObject(*Parsed, Where, "version", Version) && Version > NewestVersion)
    return Fail("the trace has version " + llvm::Twine(Version) + ", and needs a newer specc");
  Trace Result;
  if (!fromJSON(*Parsed, Result, Where))
    return Fail("the trace is damaged: " + toString(Where.getError()));
  if (!isSound(Result))
    return Fail("the trace is damaged: its parts do not fit together");
  return Result;
}

} // namespace specc::trace
