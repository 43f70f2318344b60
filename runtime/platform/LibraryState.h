// Moves the C library's hidden state to shared memory while tasks run.
#ifndef SPECC_RUNTIME_PLATFORM_LIBRARYSTATE_H
#define SPECC_RUNTIME_PLATFORM_LIBRARYSTATE_H

#include "platform/ProgramState.h"

namespace specc {

class LibraryState {
public:
  /// Finds the generators. Must precede the program's own code.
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
