#include "platform/Signals.h"

namespace specc {

namespace {

bool hasHandler(int Signal) {
  struct sigaction Action{};
  return sigaction(Signal, nullptr, &Action) == 0 && Action.sa_handler != SIG_DFL &&
         Action.sa_handler != SIG_IGN;
}

} // namespace

bool programHandlesSignals() {
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (hasHandler(Signal))
      return true;
  return false;
}

bool programHandlesFaults() {
  return hasHandler(SIGSEGV) || hasHandler(SIGBUS) || hasHandler(SIGFPE);
}

BlockedSignals::BlockedSignals(const sigset_t &Wanted) : Blocked(Wanted) {
  if (sigisemptyset(&Blocked) == 0)
    sigprocmask(SIG_BLOCK, &Blocked, &Before);
}

BlockedSignals::~BlockedSignals() {
  if (sigisemptyset(&Blocked) == 0)
    sigprocmask(SIG_SETMASK, &Before, nullptr);
}

BlockedSignals BlockedSignals::all() {
  sigset_t All;
  sigfillset(&All);
  return BlockedSignals(All);
}

BlockedSignals BlockedSignals::handled(Seconds Age) {
  static sigset_t Handled;
  static Seconds AskedAt = 0;
  if (now() - AskedAt >= Age) {
    AskedAt = now();
    sigemptyset(&Handled);
    for (int Signal = 1; Signal < NSIG; ++Signal) {
      bool IsFault = Signal == SIGSEGV || Signal == SIGBUS || Signal == SIGFPE || Signal == SIGILL;
      if (!IsFault && hasHandler(Signal))
        sigaddset(&Handled, Signal);
    }
  }
  return BlockedSignals(Handled);
}

bool BlockedSignals::anyPending() const {
  sigset_t Pending;
  if (sigisemptyset(&Blocked) != 0 || sigpending(&Pending) != 0)
    return false;
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (sigismember(&Pending, Signal) == 1 && sigismember(&Blocked, Signal) == 1 &&
        sigismember(&Before, Signal) == 0)
      return true;
  return false;
}

} // namespace specc
