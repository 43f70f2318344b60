#include "platform/Ticker.h"

#include "platform/Image.h"

#include <ucontext.h>

namespace specc {
namespace {

/// Ignored by default, so one that arrives late does no harm.
constexpr int TickSignal = SIGURG;
/// The kernel rounds it up to its own tick.
constexpr long PeriodNanoseconds = 2'000'000;

void (*OnTick)();

} // namespace

Ticker::Ticker(void (*Callback)()) {
  OnTick = Callback;
  struct sigaction Action{};
  Action.sa_flags = SA_SIGINFO | SA_RESTART;
  Action.sa_sigaction = [](int, siginfo_t *, void *Context) {
    KeepErrno Keep;
    if (image().isProgramCode(static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP]))
      OnTick();
  };
  sigaction(TickSignal, &Action, &Before);

  sigevent Event{};
  Event.sigev_notify = SIGEV_SIGNAL;
  Event.sigev_signo = TickSignal;
  Made = timer_create(CLOCK_THREAD_CPUTIME_ID, &Event, &Timer) == 0;
  itimerspec Period{{0, PeriodNanoseconds}, {0, PeriodNanoseconds}};
  if (Made)
    timer_settime(Timer, 0, &Period, nullptr);
}

Ticker::~Ticker() {
  if (Made)
    timer_delete(Timer);
  sigaction(TickSignal, &Before, nullptr);
}

} // namespace specc
