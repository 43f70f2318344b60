// All of this may run on bare threads, so it allocates nothing.
#include "inplace/ForkJoin.h"

#include "inplace/Aliases.h"
#include "inplace/Inspection.h"
#include "inplace/StridedInterval.h"
#include "platform/Process.h"
#include "specc/abi.h"
#include "verify/Races.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <immintrin.h>
#include <mutex>
#include <ranges>
#include <utility>
#include <vector>

namespace specc {
namespace {

constexpr size_t MostCalls = 8;
constexpr size_t MostRanges = 8;
constexpr size_t SmallestFork = 8 * KiB;

struct Call {
  const specc_block *Block = nullptr;
  char *Frame = nullptr;
  unsigned Stage = 0;
  unsigned Depth = 0;
  int Errno = 0;
  std::atomic<bool> Done = false;
};

struct SpinLock {
  std::atomic<bool> Held = false;

  void lock() {
    while (Held.exchange(true, std::memory_order_acquire))
      _mm_pause();
  }
  void unlock() { Held.store(false, std::memory_order_release); }
};

/// Workers have no thread-local variables, so each finds its own by its thread pointer.
struct alignas(64) Worker {
  std::atomic<void *> Thread = nullptr;
  unsigned Depth = 0;
  Seconds Idle = 0;
};

struct Session {
  std::vector<Worker> Workers;
  /// Never beyond its first capacity.
  std::vector<Call *> Waiting;
  std::atomic<size_t> WaitingCount = 0;
  SpinLock Lock;
  /// The inspector reports through one global.
  SpinLock Inspecting;
  size_t LeastBytes = 0;
  unsigned Deepest = 0;
  std::atomic<uint64_t> Calls = 0;

  Worker &self();
  void run(Call &Job);
  Call *take(Call *Preferred);
  void helpUntil(const std::atomic<bool> &Done, Call *Preferred);
  int fork(const specc_block &Block, char *Frame);
};

Session *Current;

/// The calls that the sequence will make next, as far as they are known in advance.
struct Plan {
  std::array<unsigned, MostCalls> Stages{};
  size_t Count = 0;
  unsigned After = 0;
  size_t Bytes = 0;
  bool Independent = true;
  /// Around all the ranges.
  StridedInterval Whole;

  Plan(const specc_block &Block, char *Frame);
};

Plan::Plan(const specc_block &Block, char *Frame) {
  std::array<std::array<StridedInterval, MostRanges>, MostCalls> Ranges;
  for (uint64_t Taken = 0; After < Block.stage_count && Count < MostCalls;) {
    if ((Block.stages[After].needs & Taken) != 0)
      break;
    reportTo(Ranges[Count].data());
    unsigned Next = Block.inspector(Frame, After);
    if (Next == 0)
      break;
    if (Block.stages[After].heavy != 0) {
      Taken |= uint64_t(1) << After;
      Stages[Count++] = After;
    }
    After = Next;
  }
  size_t Used = std::strlen(Block.accesses);
  for (size_t One = 0; One < Count * Used; ++One) {
    const StridedInterval &Range = Ranges[One / Used][One % Used];
    Whole.cover(Range);
    Bytes += std::min(Range.size(), TiB);
    for (size_t Two = 0; Two < One / Used * Used; ++Two)
      Independent &= !Range.overlaps(Ranges[Two / Used][Two % Used]);
  }
}

Worker &Session::self() {
  void *Thread = __builtin_thread_pointer();
  for (Worker &Each : Workers)
    if (void *Free = nullptr;
        Each.Thread == Thread || Each.Thread.compare_exchange_strong(Free, Thread))
      return Each;
  __builtin_unreachable();
}

void Session::run(Call &Job) {
  unsigned &Depth = self().Depth;
  unsigned Outer = std::exchange(Depth, Job.Depth);
  int Before = std::exchange(errno, 0);
  Job.Block->in_place(Job.Frame, Job.Stage);
  Job.Errno = std::exchange(errno, Before);
  Depth = Outer;
  Job.Done = true;
}

Call *Session::take(Call *Preferred) {
  if (WaitingCount == 0)
    return nullptr;
  std::lock_guard Guard(Lock);
  auto Found = std::ranges::find(Waiting, Preferred);
  if (Found == Waiting.end())
    Found = std::ranges::min_element(Waiting, {}, &Call::Depth);
  if (Found == Waiting.end())
    return nullptr;
  Call *Taken = *Found;
  Waiting.erase(Found);
  WaitingCount = Waiting.size();
  return Taken;
}

void Session::helpUntil(const std::atomic<bool> &Done, Call *Preferred) {
  constexpr unsigned SpinsBeforeSleep = 4000;
  constexpr long NapMicroseconds = 100;
  for (unsigned Spins = 0; !Done; ++Spins) {
    if (Call *Job = take(Preferred)) {
      run(*Job);
      Spins = 0;
    } else if (Spins < SpinsBeforeSleep) {
      _mm_pause();
    } else {
      KeepErrno Keep;
      // The clock's arithmetic must not raise the program's floating-point flags.
      unsigned Control = _mm_getcsr();
      Seconds Start = now();
      sleepMicroseconds(NapMicroseconds);
      self().Idle += now() - Start;
      _mm_setcsr(Control);
    }
  }
}

int Session::fork(const specc_block &Block, char *Frame) {
  unsigned Depth = self().Depth;
  if (Depth >= Deepest)
    return SPECC_UNFINISHED;
  Inspecting.lock();
  Plan Next(Block, Frame);
  Inspecting.unlock();
  if (!Next.Independent || Next.Count == 0 || Next.Bytes < LeastBytes)
    return SPECC_UNFINISHED;

  std::array<Call, MostCalls> Jobs;
  std::array<bool, MostCalls> Offered{};
  for (size_t Index = 0; Index < Next.Count; ++Index) {
    Call &Job = Jobs[Index];
    Job.Block = &Block;
    Job.Frame = Frame;
    Job.Stage = Next.Stages[Index];
    Job.Depth = Depth + 1;
    std::lock_guard Guard(Lock);
    Offered[Index] =
        Index != 0 && specc_program_v1.verifies == 0 && Waiting.size() < Waiting.capacity();
    if (Offered[Index])
      Waiting.push_back(&Job);
    WaitingCount = Waiting.size();
  }
  Calls += Next.Count;
  auto Finish = [&](unsigned Index) {
    if (Offered[Index])
      helpUntil(Jobs[Index].Done, &Jobs[Index]);
    else
      run(Jobs[Index]);
    errno = Jobs[Index].Errno != 0 ? Jobs[Index].Errno : errno;
  };
  if (specc_program_v1.verifies != 0)
    runCheckingRaces(&Block - specc_program_v1.blocks, Next.Count, Finish);
  else
    std::ranges::for_each(std::views::iota(0U, unsigned(Next.Count)), Finish);
  unsigned Stage = Next.After;
  while (Stage < Block.stage_count)
    Stage = Block.in_place(Frame, Stage);
  return int(Stage);
}

} // namespace

ForkResult forkJoin(Pool &Workers, unsigned Count, unsigned Id, char *Frame, bool Eager,
                    ProgramState &State) {
  constexpr unsigned PartsEach = 256;
  constexpr unsigned DeepestWithRanges = 64;
  const specc_block &Block = specc_program_v1.blocks[Id];
  FloatModes Modes = State.modes();
  Modes.install();
  Plan First(Block, Frame);
  ProgramState::useRuntimeModes();
  if (!First.Independent || First.Count == 0 || std::strlen(Block.accesses) > MostRanges ||
      hasAlias(First.Whole.bounds()))
    return {};

  // The checks allocate, which only the program's own thread may.
  Count = specc_program_v1.verifies != 0 ? 1 : Count;
  Session Shared{std::vector<Worker>(Count)};
  Shared.Waiting.reserve(size_t(Count) * PartsEach);
  // The size of its ranges tells a call's length. Without ranges only its depth does.
  if (*Block.accesses != '\0')
    Shared.LeastBytes =
        std::max(First.Bytes / (size_t(Count) * PartsEach), Eager ? 1 : SmallestFork);
  Shared.Deepest = *Block.accesses != '\0' ? DeepestWithRanges : std::bit_width(Count * PartsEach);
  Current = &Shared;

  ForkResult Result;
  std::atomic<bool> Over = false;
  std::atomic<uint32_t> Raised = 0;
  Seconds Start = now();
  auto Work = [&](unsigned Index) {
    Modes.install();
    if (Index == 0) {
      errno = State.Errno;
      Result.Exit = Shared.fork(Block, Frame);
      State.Errno = errno;
      Over = true;
    }
    Shared.helpUntil(Over, nullptr);
    Raised |= raisedFloatFlags();
    ProgramState::useRuntimeModes();
  };
  if (Count == 1)
    Work(0);
  else
    Workers.run(Count, Work);
  State.raise(Raised);
  Result.Calls = Shared.Calls;
  for (const Worker &Each : Shared.Workers)
    Result.Work += now() - Start - Each.Idle;
  Current = nullptr;
  return Result;
}

} // namespace specc

int specc_fork(unsigned Block, char *Frame) {
  return specc::Current->fork(specc_program_v1.blocks[Block], Frame);
}
