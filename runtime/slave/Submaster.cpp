#include "slave/Submaster.h"

#include "prediction/Steps.h"
#include "slave/Access.h"
#include "slave/Task.h"

#include <algorithm>
#include <bit>

extern "C" void specc_task_free(void *Block);

namespace specc {
namespace {

constexpr Seconds ShortestChild = 1e-3;
constexpr Seconds LongestChild = 20e-3;
constexpr size_t LargestStack = MiB;
constexpr size_t MostInheritedLines = 4 * MiB / LineSize;
constexpr size_t MostChildren = 256;
constexpr unsigned DeepestNesting = 12;
constexpr unsigned MostFailures = 3;

struct OpenSequence {
  unsigned Block = 0;
  specc_task *Code = nullptr;
  char *Frame = nullptr;
  Address Lowest = 0;
  unsigned Stage = 0;
  Seconds StartedAt = 0;
  /// Not 0: a child runs the sequence from stage `Rest` on.
  TaskId Ticket = 0;
  unsigned Rest = 0;
};

/// Kept off the task's stack, which a jump may abandon.
struct Submaster {
  Agency *Master = nullptr;
  bool Forced = false;
  unsigned Nesting = 0;
  unsigned Failures = 0;
  std::vector<OpenSequence> Open;
  std::vector<Delegated> Children;
  std::optional<TaskResult> Arrived;
};

Submaster *Self;

/// The runtime's arithmetic must not show in the task's floating-point flags.
struct KeepFloatFlags {
  unsigned Control = _mm_getcsr();
  KeepFloatFlags() = default;
  KeepFloatFlags(const KeepFloatFlags &) = delete;
  KeepFloatFlags &operator=(const KeepFloatFlags &) = delete;
  ~KeepFloatFlags() { _mm_setcsr(Control); }
};

Seconds since(Seconds Start) {
  KeepFloatFlags Keep;
  volatile Seconds Elapsed = now() - Start;
  return Elapsed;
}

template <typename Visitor> void forEachRun(const Patch &Line, Visitor Visit) {
  for (ByteMask Left = Line.Mask; Left != 0;) {
    size_t At = std::countr_zero(Left);
    size_t Size = std::countr_one(Left >> At);
    Visit(pointerTo(Line.Line + At), Size);
    Left &= ~maskOf(At, Size);
  }
}

bool areStale(std::span<const Patch> Reads) {
  return std::ranges::any_of(Reads, [](const Patch &Read) {
    CurrentTask->Memory.peek(Read.Line);
    return Read.differences() != 0;
  });
}

void absorb(const TaskResult &Child) {
  for (const Patch &Read : Child.Reads)
    forEachRun(Read, willRead);
  for (const Patch &Write : Child.Writes) {
    forEachRun(Write, willWrite);
    Write.apply();
  }
  for (const Sum &Addition : Child.Sums) {
    CurrentTask->Memory.add(Addition.Where, Addition.Size, Addition.Size, 0);
    Addition.apply();
  }
  forEachEffect(Child.Effects, [](const Effect &Entry, std::span<const char> Text) {
    if (Entry.Kind == EffectKind::Free)
      specc_task_free(pointerTo(Entry.Target));
    else
      logEffect(Entry, Text.data());
  });
  _mm_setcsr(_mm_getcsr() | Child.FloatFlags);
  Self->Children.insert(Self->Children.end(), Child.Children.begin(), Child.Children.end());
}

/// Returns the child's exit, or nothing if the parent must do the work itself.
std::optional<int> claim(TaskId Ticket, unsigned Block, unsigned Stage) {
  publishErrno();
  {
    KeepFloatFlags Keep;
    KeepErrno Unchanged;
    Self->Arrived = Ticket == 0 ? std::nullopt : Self->Master->await(Ticket, areStale);
  }
  if (!Self->Arrived)
    return std::nullopt;
  bool Stands = Self->Arrived->How == Outcome::Done && !areStale(Self->Arrived->Reads);
  Self->Children.push_back({Block, Stage, Stands});
  Self->Failures = Stands ? 0 : Self->Failures + 1;
  if (!Stands)
    return std::nullopt;
  absorb(*Self->Arrived);
  return Self->Arrived->Exit;
}

unsigned idleSlaves() {
  KeepErrno Keep;
  return Self->Failures < MostFailures ? Self->Master->idleSlaves() : 0;
}

/// `Lowest`: all that the child can reach of the stack lies above this. Returns 0 if
/// the parent's state is too large to send.
TaskId offer(TaskRequest Child, Address Lowest) {
  KeepFloatFlags Keep;
  KeepErrno Unchanged;
  Lowest = alignDown(Lowest, LineSize);
  if (layout::TaskStack.End - Lowest > LargestStack ||
      CurrentTask->Memory.pinnedLines() > MostInheritedLines)
    return 0;
  Child.Delegates = true;
  Child.Forced = Self->Forced;
  Child.Stack.assign(pointerTo(Lowest), pointerTo(layout::TaskStack.End));
  std::vector<Patch> Seen = CurrentTask->Memory.view();
  Child.Inputs.insert(Child.Inputs.begin(), Seen.begin(), Seen.end());
  return Self->Master->offer(std::move(Child));
}

/// The first stage after this one from which on nothing needs the stages before, or 0.
unsigned splitPoint(const specc_block &Block, unsigned Stage) {
  for (uint64_t Before = 0; std::has_single_bit(Block.stages[Stage].successors);) {
    Before |= uint64_t(1) << Stage;
    Stage = std::countr_zero(Block.stages[Stage].successors);
    if (Stage >= Block.stage_count)
      break;
    uint64_t Rest = uint64_t(1) << Stage;
    uint64_t Needs = 0;
    for (uint64_t Seen = 0; Seen != Rest;) {
      unsigned Next = std::countr_zero(Rest & ~Seen);
      Seen |= uint64_t(1) << Next;
      Rest |= Next < Block.stage_count ? Block.stages[Next].successors : 0;
      Needs |= Next < Block.stage_count ? Block.stages[Next].needs : 0;
    }
    if ((Needs & Before) == 0)
      return Stage;
  }
  return 0;
}

/// One round: the parent runs `Count` iterations while children run those after them.
int shareIterations(unsigned Id, specc_task *Code, char *Frame, uint64_t Count, size_t Children) {
  const specc_block &Loop = specc_program_v1.blocks[Id];
  std::array<TaskId, MostChildren> Tickets{};
  for (size_t Child = 0; Child < Children; ++Child)
    Tickets[Child] = offer({.Code = Code,
                            .Frame = addressOf(Frame),
                            .Count = Count,
                            .Inputs = steppedInputs(Loop, Frame, (Child + 1) * Count)},
                           addressOf(__builtin_frame_address(0)));
  int Exit = Code(Frame, Count);
  for (TaskId Ticket : std::span(Tickets).first(Children)) {
    if (Exit != SPECC_UNFINISHED) {
      Self->Master->withdraw(Ticket);
      continue;
    }
    std::optional<int> Claimed = claim(Ticket, Id, 0);
    Exit = Claimed ? *Claimed : Code(Frame, Count);
  }
  return Exit;
}

struct Round {
  uint64_t Count = 1;
  size_t Children = 0;
};

/// From the iterations so far and their time. Without idle slaves, chunks only grow.
__attribute__((noinline)) Round nextRound(uint64_t Done, Seconds Start, uint64_t Trips) {
  size_t Idle = std::min<size_t>(idleSlaves(), MostChildren);
  KeepFloatFlags Keep;
  uint64_t Left = Done < Trips ? Trips - Done : std::max<uint64_t>(Done, 2);
  double Rate = double(Done) / (now() - Start);
  if (Self->Forced && Idle != 0)
    return {std::max<uint64_t>(Left / (Idle + 1), 1), std::min(Idle, Left - 1)};
  if (Idle == 0 || Done == 0 || double(Left) < 2 * ShortestChild * Rate)
    return {uint64_t(std::clamp(ShortestChild * Rate, 1.0, 4.0 * double(Done) + 1))};
  auto Count = uint64_t(std::max(
      1.0, std::clamp(double(Left) / double(Idle + 1), ShortestChild * Rate, LongestChild * Rate)));
  return {Count, std::min(Idle, std::max<uint64_t>(Left / Count, 1) - 1)};
}

int runLoop(unsigned Id, specc_task *Code, char *Frame, uint64_t Trips) {
  Seconds Start = since(0);
  int Exit = SPECC_UNFINISHED;
  for (uint64_t Done = 0; Exit == SPECC_UNFINISHED;) {
    Round Next = nextRound(Done, Start, Trips);
    Exit = Next.Children == 0 ? Code(Frame, Next.Count)
                              : shareIterations(Id, Code, Frame, Next.Count, Next.Children);
    Done += Next.Count * (Next.Children + 1);
  }
  return Exit;
}

} // namespace

void beginSubmaster(Agency &Master, const TaskRequest &Request) {
  if (!Self)
    Self = new Submaster;
  *Self = {&Master, Request.Forced};
  if (Request.Delegates)
    std::fill_n(specc_countdown, specc_program_v1.block_count, 0);
}

const std::vector<Delegated> &delegatedTasks() { return Self->Children; }

void offerOpenSequences() {
  for (OpenSequence &Each : Self->Open) {
    if (Each.Rest != 0 || (!Self->Forced && since(Each.StartedAt) < ShortestChild))
      continue;
    unsigned Rest = splitPoint(specc_program_v1.blocks[Each.Block], Each.Stage);
    if (Rest == 0 || idleSlaves() == 0)
      continue;
    Each.Rest = Rest;
    Each.Ticket = offer(
        {.Code = Each.Code, .Frame = addressOf(Each.Frame), .RestOf = Each.Block, .Count = Rest},
        Each.Lowest);
  }
}

int runSequence(unsigned Block, specc_task *Code, char *Frame, unsigned Stage) {
  size_t Level = Self->Open.size();
  Self->Open.push_back({Block, Code, Frame, addressOf(__builtin_frame_address(0))});
  while (Stage < specc_program_v1.blocks[Block].stage_count) {
    OpenSequence &Here = Self->Open[Level];
    if (Here.Rest != 0 && Here.Rest == Stage) {
      Here.Rest = 0;
      if (std::optional<int> Exit = claim(Here.Ticket, Block, Stage)) {
        Stage = *Exit;
        break;
      }
    }
    Here.Stage = Stage;
    Here.StartedAt = since(0);
    offerOpenSequences();
    Stage = Code(Frame, Stage);
  }
  Self->Open.pop_back();
  return int(Stage);
}

} // namespace specc

int specc_delegate(unsigned Block, specc_task *Task, char *Frame, long Trips) {
  using namespace specc;
  constexpr long QuietEntries = 1000;
  if (Self->Nesting == DeepestNesting || Self->Failures >= MostFailures)
    return SPECC_UNFINISHED;
  Seconds Start = since(0);
  ++Self->Nesting;
  int Exit = specc_program_v1.blocks[Block].stage_count != 0
                 ? runSequence(Block, Task, Frame, 0)
                 : runLoop(Block, Task, Frame, std::max(Trips, 0L));
  --Self->Nesting;
  bool Short = !Self->Forced && since(Start) < ShortestChild / 4;
  bool Recursive = std::ranges::count(Self->Open, Block, &OpenSequence::Block) != 0;
  specc_countdown[Block] = Short && !Recursive ? QuietEntries * std::clamp(Trips, 1L, 1L << 30) : 0;
  return Exit;
}
