#include "platform/Faults.h"

#include "platform/System.h"

#include <atomic>
#include <sys/syscall.h>
#include <unistd.h>

namespace specc {
namespace {

/// The kernel's, which is smaller than glibc's.
constexpr size_t SignalSetSize = 8;

/// Workers have no thread-local variables, and glibc's `longjmp` needs them.
struct Landing {
  std::atomic<long> Thread = 0;
  std::array<void *, 5> Buffer{};
};
constinit std::array<Landing, FaultTrap::MostCalls> Landings;

void land(int Signal, siginfo_t *Cause, void *) {
  long Thread = syscall(SYS_gettid);
  for (Landing &Each : Landings)
    if (Each.Thread == Thread && Cause->si_code > 0)
      __builtin_longjmp(Each.Buffer.data(), 1);
  // Another process has sent it.
  std::signal(Signal, SIG_DFL);
  kill(getpid(), Signal);
}

[[gnu::noinline]] bool runUntilFault(Landing &Own, const std::function<void()> &Body) {
  if (__builtin_setjmp(Own.Buffer.data()) != 0)
    return false;
  Body();
  return true;
}

} // namespace

/// Linux reads the new mask before it finds that the request makes no sense.
bool ReadablePages::holds(Address Where) {
  Address Page = alignDown(Where, PageSize);
  Address &Slot = Known[Page / PageSize % Known.size()];
  KeepErrno Kept;
  if (Page != 0 && Slot != Page &&
      syscall(SYS_rt_sigprocmask, -1, Page, nullptr, SignalSetSize) != 0 && errno == EINVAL)
    Slot = Page;
  return Page != 0 && Slot == Page;
}

FaultTrap::FaultTrap() {
  struct sigaction Ours{};
  Ours.sa_sigaction = land;
  Ours.sa_flags = SA_SIGINFO | SA_NODEFER;
  for (size_t Index = 0; Index < Caught.size(); ++Index)
    sigaction(Caught[Index], &Ours, &Before[Index]);
}

FaultTrap::~FaultTrap() {
  for (size_t Index = 0; Index < Caught.size(); ++Index)
    sigaction(Caught[Index], &Before[Index], nullptr);
}

bool FaultTrap::survives(unsigned Number, const std::function<void()> &Body) {
  uint64_t Faults = 0;
  uint64_t Mask = 0;
  for (int Signal : Caught)
    Faults |= uint64_t(1) << (Signal - 1);
  Landings[Number].Thread = syscall(SYS_gettid);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &Faults, &Mask, SignalSetSize);
  bool Survived = runUntilFault(Landings[Number], Body);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, nullptr, SignalSetSize);
  Landings[Number].Thread = 0;
  return Survived;
}

} // namespace specc
