#include "platform/Interrupts.h"

#include "platform/Signals.h"

#include <sys/time.h>

namespace specc {
namespace {

InterruptHandlers Handlers;

} // namespace

void handleInterrupts(InterruptHandlers Given) {
  constexpr size_t StackSize = MiB;
  Handlers = Given;
  stack_t Stack{reserve(StackSize), 0, StackSize};
  sigaltstack(&Stack, nullptr);

  // A jump would keep a blocked signal blocked.
  struct sigaction Action{};
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigset_t Wanted;
  sigemptyset(&Wanted);
  auto Install = [&](std::initializer_list<int> Signals) {
    for (int Signal : Signals) {
      sigaction(Signal, &Action, nullptr);
      sigaddset(&Wanted, Signal);
    }
  };
  Action.sa_sigaction = [](int Signal, siginfo_t *Info, void *Context) {
    KeepErrno Keep;
    Handlers.OnFault(Signal == SIGSEGV, addressOf(Info->si_addr), interruptedAt(Context));
  };
  Install({SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT});
  Action.sa_sigaction = [](int, siginfo_t *, void *Context) {
    KeepErrno Keep;
    Handlers.OnMessage(interruptedAt(Context));
  };
  Install({SIGIO, SIGALRM});
  signal(SIGTERM, SIG_DFL);
  sigaddset(&Wanted, SIGTERM);
  sigprocmask(SIG_UNBLOCK, &Wanted, nullptr);
}

void holdInterrupts() {
  sigset_t Timer;
  sigemptyset(&Timer);
  sigaddset(&Timer, SIGALRM);
  sigprocmask(SIG_BLOCK, &Timer, nullptr);
}

void interruptAfter(long Microseconds) {
  itimerval Timer{{0, 0}, {0, Microseconds}};
  setitimer(ITIMER_REAL, &Timer, nullptr);
}

} // namespace specc
