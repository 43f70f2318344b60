// Moves the C library's hidden state to shared memory while tasks run.
#ifndef SPECC_RUNTIME_PLATFORM_LIBRARYSTATE_H
#define SPECC_RUNTIME_PLATFORM_LIBRARYSTATE_H

#include "platform/ProgramState.h"

#include <clocale>
#include <sys/single_threaded.h>

namespace specc {

/// Whether this is the program's first thread, and all that it started have ended.
bool hasOutlivedThreads();
inline bool isSingleThreaded() { return __libc_single_threaded != 0 || hasOutlivedThreads(); }
inline bool usesGlobalLocale() { return uselocale(nullptr) == LC_GLOBAL_LOCALE; }

class LibraryState {
public:
  /// Finds the generators and the other state. Must precede the program's own code.
  static void locate();

  explicit LibraryState(ProgramState &State);
  LibraryState(const LibraryState &) = delete;
  LibraryState &operator=(const LibraryState &) = delete;
  /// Moves it back.
  ~LibraryState() { withdraw(); }

  /// The same two moves, around the master's own iterations.
  void withdraw();
  void lend();

private:
  ProgramState &State;
};

} // namespace specc

#endif
