#include "slave/Submaster.h"

#include "policy/Steps.h"
#include "slave/Access.h"
#include "slave/Task.h"
#include "slave/Team.h"

#include <algorithm>
#include <bit>
#include <limits>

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

/// The source of the children, and as their target the parent's view of memory. It is kept off the
/// task's stack, which a jump may abandon.
struct Submaster final : TaskSource, CommitTarget {
  Submaster(Agency &Master, bool Forced) : Master(Master), Forced(Forced) {}

  void onProgress(const Task &Child, std::span<const Patch> Reads) override {
    if (!staleReads(Reads).empty())
      Tasks.squash(Child.Request.Id);
  }
  void onEnd(const Task &Child, bool Committed) override {
    if (!Child.Result || Child.Result->How != Outcome::Cancelled)
      Children.push_back({Child.Block, Child.Stage, Committed});
  }
  std::vector<Patch> staleReads(std::span<const Patch> Reads) override;
  void commit(const TaskResult &Child, Extent) override;

  Agency &Master;
  bool Forced;
  Chaos Calm{std::nullopt};
  size_t ArenaSize = 0;
  Engine Tasks{*this, Master, *this, Calm, ArenaSize};
  unsigned Nesting = 0;
  unsigned Failures = 0;
  std::vector<OpenSequence> Open;
  std::vector<Delegated> Children;
};

Submaster *Self;
TaskId LastTicket;

Seconds since(Seconds Start) {
  KeepFloatState Keep;
  volatile Seconds Elapsed = now() - Start;
  return Elapsed;
}

std::vector<Patch> Submaster::staleReads(std::span<const Patch> Reads) {
  for (const Patch &Read : Reads) {
    CurrentTask->Memory.peek(Read.Line);
    if (Read.differences() != 0)
      return {Read};
  }
  return {};
}

void Submaster::commit(const TaskResult &Child, Extent) {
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
  Children.insert(Children.end(), Child.Children.begin(), Child.Children.end());
}

bool awaitValid(TaskId Ticket) {
  KeepFloatState Keep;
  KeepErrno Unchanged;
  size_t Before = Self->Children.size();
  Self->Tasks.await(Ticket, std::numeric_limits<Seconds>::max());
  if (Self->Tasks.find(Ticket) && Self->Tasks.validate(Ticket).Is == Verdict::Valid) {
    Self->Failures = 0;
    return true;
  }
  Self->Tasks.squash(Ticket);
  Self->Failures += Self->Children.size() - Before;
  return false;
}

/// Returns the child's exit, or nothing if the parent must do the work itself.
std::optional<int> claim(TaskId Ticket) {
  publishErrno();
  if (!awaitValid(Ticket))
    return std::nullopt;
  TaskResult Child = Self->Tasks.commit(Ticket);
  _mm_setcsr(_mm_getcsr() | Child.FloatFlags);
  return Child.Exit;
}

void withdraw(TaskId Ticket) {
  KeepFloatState Keep;
  KeepErrno Unchanged;
  Self->Tasks.squash(Ticket);
}

unsigned idleSlaves() {
  KeepErrno Keep;
  return Self->Failures < MostFailures ? Self->Master.idleSlaves() : 0;
}

/// `Lowest`: all that the child can reach of the stack lies above this. Returns 0 if
/// the parent's state is too large to send.
TaskId offer(unsigned Block, unsigned Stage, TaskRequest Child, Address Lowest) {
  KeepFloatState Keep;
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
  Child.Id = ++LastTicket;
  Self->Tasks.issue({.Block = Block, .Stage = Stage, .Request = std::move(Child)});
  return LastTicket;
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
    Tickets[Child] = offer(Id, 0,
                           {.Code = Code,
                            .Frame = addressOf(Frame),
                            .Count = Count,
                            .Inputs = steppedInputs(Loop, Frame, (Child + 1) * Count)},
                           addressOf(__builtin_frame_address(0)));
  int Exit = Code(Frame, Count);
  for (TaskId Ticket : std::span(Tickets).first(Children)) {
    if (Exit != SPECC_UNFINISHED) {
      withdraw(Ticket);
      continue;
    }
    std::optional<int> Claimed = claim(Ticket);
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
  KeepFloatState Keep;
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
  delete std::exchange(Self, new Submaster(Master, Request.Forced));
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
        Each.Block, Rest,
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
      if (std::optional<int> Exit = claim(Here.Ticket)) {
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
  if (Team *Members = Team::current())
    return Members->enter(Block, Task, Frame, Trips, addressOf(__builtin_frame_address(0)));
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
