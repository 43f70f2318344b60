// What a program asks about its process: the environment, the clocks, the text of an error, and
// where its thread's variables lie.
#include "slave/Access.h"

#include <clocale>
#include <cstring>
#include <ctime>
#include <sys/time.h>
#include <unistd.h>

using namespace specc;

namespace {

/// Readings must come in program order. So each conflicts with any earlier one that it has not
/// waited for, and the loop's tail takes them over.
timespec readClock(clockid_t Clock) {
  bool IsShared = Clock == CLOCK_REALTIME || Clock == CLOCK_MONOTONIC ||
                  (Clock == CLOCK_PROCESS_CPUTIME_ID && CurrentTask->Memory.isInClone() &&
                   clock_getcpuclockid(getppid(), &Clock) == 0);
  if (!CurrentTask->Memory.isInMaster() && !(CurrentTask->Memory.isInClone() && IsShared))
    leaveToMaster("reads a clock that only the master has");
  willUpdate(&hiddenState().Moment, sizeof(uint64_t));
  hiddenState().Moment = __builtin_ia32_rdtsc();
  timespec Time{};
  if (clock_gettime(Clock, &Time) != 0)
    leaveToMaster("reads an unknown clock");
  return Time;
}

constexpr long NanosecondsPerMicrosecond = 1000;

} // namespace

SPECC_STAND_IN(int, clock_gettime)(clockid_t Clock, timespec *Time) {
  assign(Time, readClock(Clock));
  return 0;
}
SPECC_STAND_IN(clock_t, clock)() {
  timespec Time = readClock(CLOCK_PROCESS_CPUTIME_ID);
  return Time.tv_sec * CLOCKS_PER_SEC + Time.tv_nsec / NanosecondsPerMicrosecond;
}
SPECC_STAND_IN(time_t, time)(time_t *Target) {
  readClock(CLOCK_REALTIME);
  time_t Now = std::time(nullptr); // It lags behind the finer clock.
  if (Target)
    assign(Target, Now);
  return Now;
}
SPECC_STAND_IN(int, gettimeofday)(timeval *Target, void *Zone) {
  if (Zone)
    leaveToMaster("asks for the time zone");
  timespec Time = readClock(CLOCK_REALTIME);
  assign(Target, {Time.tv_sec, Time.tv_nsec / NanosecondsPerMicrosecond});
  return 0;
}

SPECC_STAND_IN(char *, getenv)(const char *Name) {
  size_t Length = readString(Name);
  willRead(static_cast<void *>(&hiddenState().Environment), sizeof(char **));
  for (char **Entry = hiddenState().Environment; Entry && Length != 0; ++Entry) {
    willRead(static_cast<void *>(Entry), sizeof *Entry);
    if (!*Entry)
      break;
    if (std::string_view(*Entry, readString(*Entry, Length + 1))
            .starts_with(std::string_view(Name, Length)) &&
        (*Entry)[Length] == '=')
      return *Entry + Length + 1;
  }
  return nullptr;
}

/// The text is one of the C library's constants, at the master's address only in a clone.
SPECC_STAND_IN(const char *, strerror)(int Code) {
  const char *Text = strerrordesc_np(Code);
  std::string_view Language = std::setlocale(LC_MESSAGES, nullptr);
  if (!Text || Language != "C" ||
      !(CurrentTask->Memory.isInClone() || CurrentTask->Memory.isInMaster()))
    leaveToMaster("calls strerror");
  return Text;
}

SPECC_STAND_IN(Address, thread_local)(Address Own) {
  Address Masters = Own - addressOf(__builtin_thread_pointer()) + hiddenState().ThreadPointer;
  if (!hiddenState().ThreadLocals.contains(Masters))
    leaveToMaster("uses a thread-local variable");
  return Masters;
}
