#include "platform/Pool.h"

#include "memory/Layout.h"
#include "platform/Signals.h"
#include "platform/System.h"

#include <emmintrin.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace specc {
namespace {

/// Waking a thread takes tens of microseconds, and sweeps follow closely.
constexpr Seconds SpinTime = 200e-6;
constexpr size_t StackSize = 64 * MiB;

void waitForChange(std::atomic<uint32_t> &Word, uint32_t Old, std::atomic<unsigned> &Sleepers) {
  for (Seconds Limit = now() + SpinTime; Word == Old && now() < Limit;)
    _mm_pause();
  while (Word == Old) {
    ++Sleepers;
    syscall(SYS_futex, &Word, FUTEX_WAIT_PRIVATE, Old, nullptr, nullptr, 0);
    --Sleepers;
  }
}

void announce(std::atomic<uint32_t> &Word, uint32_t New, const std::atomic<unsigned> &Sleepers) {
  Word = New;
  if (Sleepers != 0)
    syscall(SYS_futex, &Word, FUTEX_WAKE_PRIVATE, INT32_MAX, nullptr, nullptr, 0);
}

/// Room for `errno` below the thread pointer, and above it the words that the
/// x86-64 ABI requires: the pointer itself, and the stack protector's canary.
void *makeThreadBlock() {
  constexpr size_t CanaryIndex = 5;
  auto *Ours = static_cast<Address *>(__builtin_thread_pointer());
  size_t Below = alignUp(addressOf(Ours) - addressOf(&errno), PageSize) + PageSize;
  char *Memory = reserve(Below + PageSize);
  if (!Memory)
    return nullptr;
  auto *Block = reinterpret_cast<Address *>(Memory + Below);
  Block[0] = Block[2] = addressOf(Block);
  Block[CanaryIndex] = Ours[CanaryIndex];
  return Block;
}

} // namespace

bool Pool::startThread() {
  struct Start {
    Pool *Owner;
    unsigned Worker;
  };
  char *Stack = reserve(StackSize);
  void *ThreadBlock = makeThreadBlock();
  if (!Stack || !ThreadBlock || mprotect(Stack, MiB, PROT_NONE) != 0)
    return false;
  auto *Top = new (Stack + StackSize - PageSize) Start{this, Workers};
  auto Entry = [](void *Argument) -> int {
    auto *Given = static_cast<Start *>(Argument);
    Given->Owner->serve(Given->Worker);
  };
  constexpr int Sharing = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                          CLONE_SYSVSEM | CLONE_SETTLS;
  return clone(Entry, Top, Sharing, Top, nullptr, ThreadBlock) > 0;
}

void Pool::grow(unsigned Wanted) {
  if (Workers >= Wanted)
    return;
  // Once threads share the table of descriptors, growing it takes the kernel 10 ms or more.
  if (Workers == 1)
    close(hideDescriptor(open("/", O_PATH | O_CLOEXEC)));
  BlockedSignals ForGood = BlockedSignals::all(); // The threads inherit the mask.
  while (Workers < Wanted && startThread())
    ++Workers;
}

void Pool::work(unsigned Worker, uint32_t Round) {
  unsigned Count = ChunkCount;
  unsigned First = Worker * Count / Workers;
  unsigned Own = (Worker + 1) * Count / Workers - First;
  for (unsigned Step = 0; Step < Count; ++Step) {
    // The others' chunks from the far end, which their owners reach last.
    unsigned Chunk = (Step < Own ? First + Step : First + Count - 1 - (Step - Own)) % Count;
    uint32_t Expected = Round;
    if (Offered[Chunk] != Round || !Offered[Chunk].compare_exchange_strong(Expected, 0))
      continue;
    (*Job)(Chunk);
    if (--Unfinished == 0)
      announce(FinishedRound, Round, Sleepers);
  }
}

void Pool::serve(unsigned Worker) {
  for (uint32_t Seen = 0;;) {
    waitForChange(CurrentRound, Seen, Sleepers);
    Seen = CurrentRound;
    work(Worker, Seen);
  }
}

void Pool::run(unsigned Chunks, const std::function<void(unsigned)> &Body) {
  uint32_t Before = CurrentRound;
  uint32_t Round = Before == UINT32_MAX ? 1 : Before + 1;
  Job = &Body;
  ChunkCount = Chunks;
  Unfinished = Chunks;
  for (unsigned Chunk = 0; Chunk < Chunks; ++Chunk)
    Offered[Chunk].store(Round, std::memory_order_release);
  announce(CurrentRound, Round, Sleepers);
  work(0, Round);
  waitForChange(FinishedRound, Before, Sleepers);
}

} // namespace specc
