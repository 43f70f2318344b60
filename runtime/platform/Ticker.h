// Interrupts the program's own code now and then, so that the master can attend to
// its slaves in the middle of a long call.
//
// It counts this thread's processor time, so it cuts no blocking call short. The
// callback never runs inside the C library, and so may use all of it.
#ifndef SPECC_RUNTIME_PLATFORM_TICKER_H
#define SPECC_RUNTIME_PLATFORM_TICKER_H

#include "platform/System.h"

#include <csignal>
#include <ctime>

namespace specc {

class Ticker {
public:
  explicit Ticker(void (*Callback)());
  Ticker(const Ticker &) = delete;
  Ticker &operator=(const Ticker &) = delete;
  ~Ticker();

private:
  struct sigaction Before{};
  timer_t Timer{};
  bool Made = false;
};

} // namespace specc

#endif
