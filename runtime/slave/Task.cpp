#include "slave/Task.h"

#include "memory/Mailbox.h"
#include "platform/Mappings.h"
#include "platform/ProgramState.h"
#include "slave/Handover.h"
#include "slave/Parcels.h"
#include "slave/Submaster.h"
#include "verify/Claims.h"

#include <algorithm>
#include <csetjmp>
#include <utility>

char *specc_log_cursor;

namespace specc {

TaskState *CurrentTask;

namespace {

constexpr size_t LogCapacity = layout::LogSlotSize - PageSize;
constexpr size_t EffectCapacity = 16 * MiB;

char *OwnLog;
/// The running task's.
char *Log;
Handover FromHead;
sigjmp_buf Landing;
struct {
  Outcome How;
  const char *Why;
  uint64_t Detail;
} Ending;

void recordWatched(const TaskRequest &Request, TaskResult &Result) {
  for (Address Word : Request.Watched) {
    CurrentTask->Memory.peek(Word);
    Result.History.push_back(*pointerTo<uint32_t>(Word));
  }
}

void runSteps(const TaskRequest &Request, specc_task *Code, TaskResult &Result) {
  auto *Box = Code == Request.Code ? pointerTo<Mailbox>(Request.Mailbox) : nullptr;
  while (Result.Begun < std::min(Request.Count, Request.StopAfter) &&
         Result.Exit == SPECC_UNFINISHED) {
    if (Request.Singles != 0 && Result.Begun == Request.Count - Request.Singles)
      recordWatched(Request, Result);
    uint64_t Next = Request.stepAfter(Result.Begun);
    Result.Exit = Code(pointerTo(Request.Frame), Next);
    Result.Begun += Next;
    if (Result.Begun > Request.Count - Request.Singles)
      recordWatched(Request, Result);
    if (Box)
      Box->Done.store(Result.Begun, std::memory_order_relaxed);
    if (Box && Box->Stop == Request.Id)
      break;
  }
}

void iterate(const TaskRequest &Request, specc_task *Code, TaskResult &Result) {
  char *Frame = pointerTo(Request.Frame);
  Extent Stack{layout::TaskStack.End - Request.Stack.size(), layout::TaskStack.End};
  std::ranges::copy(Request.Stack, pointerTo(Stack.Begin));
  CurrentTask->Memory.begin(Request.Inputs,
                            std::max<Address>(Request.Suspect, specc_program_v1.verifies), Stack,
                            Request.InBulk && Code == Request.Code);
  FromHead.repeat(Request, CurrentTask->Memory);
  CurrentTask->Region.Modes.install();
  errno = ErrnoUnset;
  if (Request.RestOf)
    Result.Exit = runSequence(*Request.RestOf, Code, Frame, Request.Count);
  else if (Request.Count == 0) // The first stage of a sequence.
    Result.Exit = Code(Frame, 0);
  else
    runSteps(Request, Code, Result);
  if (CurrentTask->OpenFiles != 0)
    endTask(Outcome::Ended, "leaves a file open");
  Result.FloatFlags = raisedFloatFlags();
  publishErrno();
}

/// Apart from `runTask`, whose locals a jump would leave indeterminate.
__attribute__((noinline)) bool iterateContained(const TaskRequest &Request, specc_task *Code,
                                                TaskResult &Result) {
  if (sigsetjmp(Landing, 0) != 0)
    return false;
  static std::function<void()> Body; // A jump would skip its destructor.
  Body = [&] { iterate(Request, Code, Result); };
  runOnStack({pointerTo(layout::TaskStack.Begin), layout::TaskStack.size() - Request.Stack.size()},
             Body);
  return true;
}

/// Of the arena, only what was written to surviving blocks concerns the master.
void dropDeadArenaBytes(TaskResult &Result, Extent Arena) {
  auto MaskWithin = [](Address Line, Extent Range) -> ByteMask {
    Address Begin = std::max(Line, Range.Begin);
    Address End = std::min(Line + LineSize, Range.End);
    return Begin < End ? maskOf(Begin - Line, End - Begin) : 0;
  };
  for (Patch &Read : Result.Reads)
    if (Read.IsDigest == 0 || Arena.contains(Read.Line, Read.size()))
      Read.Mask &= ~MaskWithin(Read.Line, Arena);
  for (Patch &Write : Result.Writes) {
    ByteMask Dead = MaskWithin(Write.Line, Arena);
    if (Dead == 0)
      continue;
    for (auto Block = std::ranges::upper_bound(Result.Allocations, Write.Line, {}, &Extent::End);
         Block != Result.Allocations.end() && Block->Begin < Write.Line + LineSize; ++Block)
      Dead &= ~MaskWithin(Write.Line, *Block);
    Write.Mask &= ~Dead;
  }
  auto IsEmpty = [](const Patch &Entry) { return Entry.Mask == 0; };
  std::erase_if(Result.Reads, IsEmpty);
  std::erase_if(Result.Writes, IsEmpty);
}

} // namespace

bool prepareForTasks(View &Memory) {
  CurrentTask = new TaskState;
  OwnLog = reserve(layout::LogSlotSize);
  return OwnLog && guardPageAt(OwnLog + LogCapacity) && CurrentTask->Memory.prepare(Memory);
}

TaskResult runTask(const TaskRequest &Request, specc_task *Code) {
  Seconds Start = now();
  TaskState &Task = *CurrentTask;
  Task.Heap.begin(Request.Arena);
  Task.PrivateHeap.begin(layout::PrivateHeap);
  Task.HeadArena = Request.HeadArena;
  Task.Effects.clear();
  Task.UsesRandom = Task.UsesRand48 = Task.UsesStandardStreams = false;
  Task.Delegates = Request.Delegates;
  Task.IsSorting = false;
  Task.OpenFiles = 0;
  Log = Request.LogSlot != 0 ? pointerTo(Request.LogSlot) : OwnLog;
  if (Request.LogSlot != 0 && !guardPageAt(Log + LogCapacity))
    std::abort();
  std::ranges::copy(Request.Log, Log);
  specc_log_cursor = Log;

  TaskResult Result;
  Result.Id = Request.Id;
  bool Finished = iterateContained(Request, Code, Result);
  Seconds End = now();
  if (Finished) {
    Task.Memory.collectWrites(Result.Writes, Result.Sums);
    // A total that only the rest of the body reads is a sum to the forecast. The next task needs
    // its value.
    if (Code == Request.Forecast)
      for (const Sum &Total : Result.Sums)
        Result.Writes.push_back(Patch::of(Total.Where, pointerTo(Total.Where), Total.Size));
    FromHead.leaveOut(Result.Writes);
    Result.Allocations = Task.Heap.survivors();
    if (!packParcels(Task.Memory.owned(), Result))
      std::_Exit(1);
    Result.Effects = Task.Effects;
    if (Request.Delegates)
      Result.Children = delegatedTasks();
    Result.LogSize = specc_log_cursor - Log;
    if (Request.Log.empty() && Request.LogSlot == 0)
      Result.Log.assign(Log, specc_log_cursor);
  } else {
    Result.How = Ending.How;
    Result.Why = Ending.Why;
    Result.Detail = Ending.Detail;
  }
  // Even of a task that ended early: they tell whether its end was real.
  if (Result.How != Outcome::Cancelled && Result.How != Outcome::Overflow)
    Result.Reads = Task.Memory.reads();
  dropDeadArenaBytes(Result, Request.Arena);
  Result.Lines = Result.Reads.size() + Result.Writes.size();
  if (specc_program_v1.verifies != 0)
    Result.Untracked = takeClaims();
  Task.Memory.undo();
  Result.Duration = now() - Start;
  Result.MoveDuration = now() - End;
  return Result;
}

TaskResult runTaskHere(const TaskRequest &Request, const RegionStart &Region,
                       const ExtentSet &Areas) {
  static View Own;
  Own.standFor(Areas);
  size_t ProgramsBase = segmentBase();
  static bool Prepared = prepareForTasks(Own);
  TaskResult Result{.Id = Request.Id, .How = Outcome::Ended, .Why = "finds no room to track it"};
  if (Prepared && setSegmentBase(layout::ShadowOffset)) {
    // Reading through a window would open a stream in the program's process.
    CurrentTask->Region = {.Modes = Region.Modes, .UsesGlibcMalloc = Region.UsesGlibcMalloc};
    Result = runTask(Request, Request.Code);
    ProgramState::useRuntimeModes();
  }
  setSegmentBase(ProgramsBase);
  return Result;
}

void endTask(Outcome How, const char *Why, uint64_t Detail) {
  Ending = {How, Why, Detail};
  siglongjmp(Landing, 1);
}

bool isPastLogEnd(Address Where) { return Where - addressOf(Log + LogCapacity) < PageSize; }

void logEffect(Effect Entry, const char *Data) {
  Bytes &Effects = CurrentTask->Effects;
  if (Effects.size() + Entry.Size > EffectCapacity)
    endTask(Outcome::Overflow, "prints more than 16 MiB");
  Effect Last;
  char *LastPlace = Effects.data() + CurrentTask->LastEffect;
  if (!Effects.empty())
    std::memcpy(&Last, LastPlace, sizeof Last);
  if (!Effects.empty() && Entry.Kind == EffectKind::Text && Last.Kind == Entry.Kind &&
      Last.Target == Entry.Target && Last.Size + Entry.Size <= Effect::LongestText) {
    Last.Size += Entry.Size;
    std::memcpy(LastPlace, &Last, sizeof Last);
  } else {
    CurrentTask->LastEffect = Effects.size();
    Encoder{Effects}(Entry);
  }
  Encoder{Effects}.raw(Data, Entry.Size);
}

void publishErrno() {
  int Code = std::exchange(errno, ErrnoUnset);
  if (Code == ErrnoUnset)
    return;
  CurrentTask->Memory.write(addressOf(&hiddenState().Errno), sizeof Code, 0);
  hiddenState().Errno = Code;
}

} // namespace specc

using namespace specc;

SPECC_COLD void specc_read(void *Where, unsigned long Size, unsigned Site) {
  CurrentTask->Memory.read(addressOf(Where), Size, Site);
}

SPECC_COLD void specc_write(void *Where, unsigned long Size, unsigned Site) {
  CurrentTask->Memory.write(addressOf(Where), Size, Site);
}

SPECC_COLD void specc_add_4(void *Where, unsigned long Size, unsigned Site) {
  CurrentTask->Memory.add(addressOf(Where), Size, 4, Site);
}

SPECC_COLD void specc_add_8(void *Where, unsigned long Size, unsigned Site) {
  CurrentTask->Memory.add(addressOf(Where), Size, 8, Site);
}

SPECC_COLD void specc_compare(void *Where, unsigned long Size, unsigned Site, unsigned Group,
                              unsigned long Comparand) {
  CurrentTask->Memory.compare(addressOf(Where), Size, Site, Group, Comparand);
}

SPECC_COLD void specc_range(void *Where, unsigned long Size, unsigned Site, unsigned Kind,
                            unsigned Number) {
  CurrentTask->Memory.range(addressOf(Where), Size, Site, Kind, Number);
}

SPECC_COLD void specc_permit_rows(unsigned long First, unsigned long Stride, unsigned long Size,
                                  unsigned long Repeats, unsigned Kind, unsigned Number) {
  CurrentTask->Memory.permitRows({First, Stride, Size, Repeats}, Kind, Number);
}

void specc_end_task(const char *Why) { endTask(Outcome::Ended, Why); }
