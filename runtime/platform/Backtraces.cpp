#include "platform/Backtraces.h"

#include "platform/Image.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <ctime>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

namespace specc {
namespace {

/// glibc's SIGCANCEL. Its own handler, which comes with the first `pthread_cancel`, ignores timers.
constexpr int ProfilingSignal = __SIGRTMIN;
/// The kernel rounds it up to its own tick.
constexpr long ProfilingNanoseconds = 2'000'000;
constexpr unsigned DeepestWalk = 256;

std::atomic<void (*)()> OnProfilingTick;

/// glibc refuses the signal, and only glibc has the code that returns from a handler. So it sets
/// the handler up for another signal, from which it is copied.
bool handleProfilingSignal(void (*Handler)(int)) {
  struct sigaction Action{};
  Action.sa_handler = Handler;
  Action.sa_flags = SA_RESTART;
  sigfillset(&Action.sa_mask);
  std::array<long, 4> Before{}, Wanted{};
  auto Exchange = [](int Signal, const long *New, long *Old) {
    return syscall(SYS_rt_sigaction, Signal, New, Old, sizeof(long)) == 0;
  };
  return Exchange(SIGURG, nullptr, Before.data()) && sigaction(SIGURG, &Action, nullptr) == 0 &&
         Exchange(SIGURG, Before.data(), Wanted.data()) &&
         Exchange(ProfilingSignal, Wanted.data(), nullptr);
}

struct StackWalk {
  Backtrace Found;
  unsigned Depth = 0;
};

_Unwind_Reason_Code visitFrame(_Unwind_Context *Frame, void *Argument) {
  auto &[Found, Depth] = *static_cast<StackWalk *>(Argument);
  int Interrupted = 0;
  Address Where = _Unwind_GetIPInfo(Frame, &Interrupted);
  Where -= Interrupted != 0 ? 0 : 1; // A return address may belong to the line after the call.
  if (image().isProgramCode(Where) && std::ranges::count(Found.Frames, Where) == 0)
    Found.Frames[Found.Size++] = Where;
  return Found.Size == Found.Frames.size() || ++Depth == DeepestWalk ? _URC_END_OF_STACK
                                                                     : _URC_NO_REASON;
}

} // namespace

Backtrace takeBacktrace() {
  StackWalk Walk;
  _Unwind_Backtrace(visitFrame, &Walk);
  return Walk.Found;
}

void setProfilingTick(void (*OnTick)()) {
  OnProfilingTick = OnTick;
  if (!OnTick)
    return;
  takeBacktrace(); // The unwinder sets itself up, and its symbols are bound, outside the handler.
  sigevent Event{};
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = ProfilingSignal;
  Event._sigev_un._tid = gettid();
  itimerspec Period{{0, ProfilingNanoseconds}, {0, ProfilingNanoseconds}};
  timer_t Timer{};
  auto Handler = [](int) {
    KeepErrno Keep;
    if (void (*Tick)() = OnProfilingTick)
      Tick();
  };
  if (handleProfilingSignal(Handler) && timer_create(CLOCK_THREAD_CPUTIME_ID, &Event, &Timer) == 0)
    timer_settime(Timer, 0, &Period, nullptr);
}

} // namespace specc
