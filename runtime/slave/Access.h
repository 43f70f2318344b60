// Stand-ins are the C library's functions as tasks call them. Each tells the
// tracker what it will touch, and then lets the real function do the work.
#ifndef SPECC_RUNTIME_SLAVE_ACCESS_H
#define SPECC_RUNTIME_SLAVE_ACCESS_H

#include "slave/Task.h"

#include <algorithm>
#include <utility>

/// Names the stand-in of a function, as the compiler's table of effects does.
#define SPECC_STAND_IN(Result, Name) extern "C" Result specc_task_##Name

namespace specc {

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

/// Reads up to and including the first byte that `Stops`, or `Limit` bytes.
/// Returns how many come before that byte.
template <typename Predicate> size_t readUntil(const char *Text, size_t Limit, Predicate Stops) {
  size_t Length = 0;
  for (; Length < Limit; ++Length) {
    if (Length == 0 || addressOf(Text + Length) % LineSize == 0)
      CurrentTask->Memory.peek(addressOf(Text + Length));
    if (Stops(Text[Length]))
      break;
  }
  willRead(Text, std::min(Length + 1, Limit));
  return Length;
}

inline size_t readString(const char *Text, size_t Limit = SIZE_MAX) {
  return readUntil(Text, Limit, [](char Letter) { return Letter == '\0'; });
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

} // namespace specc

#endif
