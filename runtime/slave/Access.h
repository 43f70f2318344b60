// Stand-ins are the C library's functions as tasks call them. Each tells the
// tracker what it will touch, and then lets the real function do the work.
#ifndef SPECC_RUNTIME_SLAVE_ACCESS_H
#define SPECC_RUNTIME_SLAVE_ACCESS_H

#include "slave/Task.h"

#include <algorithm>
#include <cstdarg>
#include <utility>

/// Names the stand-in of a function, as the compiler's table of effects does.
#define SPECC_STAND_IN(Result, Name) extern "C" Result specc_task_##Name

/// Defines a function of the printf or scanf family, and its form that takes a `va_list`. The
/// parameters before the format come last. `Call` may use them, `Format` and `Arguments`.
#define SPECC_FORMATTED(Prefix, Name, Call, ...)                                                   \
  SPECC_STAND_IN(int, Prefix##Name)(__VA_ARGS__ __VA_OPT__(, ) const char *Format, ...) {          \
    va_list Arguments;                                                                             \
    va_start(Arguments, Format);                                                                   \
    int Result = Call;                                                                             \
    va_end(Arguments);                                                                             \
    return Result;                                                                                 \
  }                                                                                                \
  SPECC_STAND_IN(int, Prefix##v##Name)(__VA_ARGS__ __VA_OPT__(, ) const char *Format,              \
                                       va_list Arguments) {                                        \
    willReadArguments(Arguments);                                                                  \
    return Call;                                                                                   \
  }

namespace specc {

/// The rest of its size is padding.
constexpr size_t LongDoubleBytes = 10;

inline void willRead(const void *Data, size_t Size) {
  CurrentTask->Memory.read(addressOf(Data), Size, 0);
}
inline void willWrite(void *Data, size_t Size) {
  CurrentTask->Memory.write(addressOf(Data), Size, 0);
}
inline void willUpdate(void *Data, size_t Size) {
  willRead(Data, Size);
  willWrite(Data, Size);
}

template <typename T> void assign(T *Target, T Value) {
  willWrite(static_cast<void *>(Target), sizeof(T));
  *Target = Value;
}

/// Reads up to and including the first character that `Stops`, or `Limit` of them.
/// Returns how many come before that one.
template <typename Char, typename Predicate>
size_t readUntil(const Char *Text, size_t Limit, Predicate Stops) {
  size_t Length = 0;
  for (; Length < Limit; ++Length) {
    if (Length == 0 || addressOf(Text + Length) % LineSize < sizeof(Char))
      CurrentTask->Memory.peek(addressOf(Text + Length));
    if (Stops(Text[Length]))
      break;
  }
  willRead(Text, sizeof(Char) * std::min(Length + 1, Limit));
  return Length;
}

template <typename Char> size_t readString(const Char *Text, size_t Limit = SIZE_MAX) {
  return readUntil(Text, Limit, [](Char Letter) { return Letter == 0; });
}

/// Stores the text and a terminator, and returns the place of that.
inline char *writeString(char *Target, std::string_view Text) {
  willWrite(Target, Text.size() + 1);
  std::memmove(Target, Text.data(), Text.size());
  Target[Text.size()] = '\0';
  return Target + Text.size();
}

/// A stream is an address in the master, which a slave must not follow.
inline Address standardStream(int Descriptor) {
  auto &Streams = hiddenState().StandardStreams;
  if (!std::exchange(CurrentTask->UsesStandardStreams, true))
    willRead(Streams.data(), sizeof Streams);
  return Streams[Descriptor];
}

[[noreturn]] inline void leaveToMaster(const char *Why) { endTask(Outcome::Ended, Why); }

/// What _FORTIFY_SOURCE checks. The master makes the call again, and aborts.
inline void requireRoom(size_t Needed, size_t Room) {
  if (Needed > Room)
    leaveToMaster("overflows a buffer");
}

/// For a list that the program passes. Its arguments are not tracked.
inline void willReadArguments(va_list Arguments) {
  willRead(Arguments, sizeof(va_list));
  // The ABI's `reg_save_area`, which GCC does not name.
  Address SavedRegisters = pointerTo<Address>(addressOf(Arguments))[2];
  if (!CurrentTask->Memory.ownStack().contains(SavedRegisters))
    leaveToMaster("uses a list of arguments from before the loop");
}

/// From C23 on, some functions read it as a number. The program may have been built either way.
inline void refuseBinaryPrefix(std::string_view Text) {
  if (Text.find("0b") != std::string_view::npos || Text.find("0B") != std::string_view::npos)
    leaveToMaster("parses a binary number");
}

} // namespace specc

#endif
