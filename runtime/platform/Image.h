// The executable and its libraries, as the loader has laid them out.
#ifndef SPECC_RUNTIME_PLATFORM_IMAGE_H
#define SPECC_RUNTIME_PLATFORM_IMAGE_H

#include "memory/ExtentSet.h"

namespace specc {

struct Image {
  /// The executable's pages that never change, and so are the same in every process.
  ExtentSet Constants;
  /// Its other pages, less the runtime's own.
  ExtentSet Variables;
  /// The bytes among those that the loader filled in for this process, such as `stdout`.
  ExtentSet Bound;
  /// Never the program's memory: the above constants, the runtime's variables, the C library.
  ExtentSet Foreign;
  /// The whole pages of the first thread's variables, if the compiler has given them any.
  Extent ThreadLocals;
  /// The libraries' pages that never change. A clone has the master's, at the same addresses.
  ExtentSet LibraryConstants;
  /// The C library's code, and the code that a task may run a translation of. The variables of the
  /// latter count as the program's.
  ExtentSet CLibrary;
  ExtentSet Translatable;
  bool UsesGlibcMalloc = false;
  /// Writing to a stream may change the program's memory. glibc does not list such streams.
  bool OpensMemoryStreams = false;
  /// Some code has `putc_unlocked` or its like inline, and so uses a stream as plain memory.
  bool EditsStreams = false;

  /// The program's own code holds no lock of the C library, and no unfinished work of the runtime.
  /// The PLT is no part of it, since the runtime calls the library through that too.
  bool isProgramCode(Address Where) const;
};

/// It calls nothing.
bool isRuntimeCode(Address Where);

/// The first call must come before any library has allocated memory.
const Image &image();

/// In a clone, whose heap stands for the master's: makes the libraries allocate from the runtime's.
bool divertMalloc();

} // namespace specc

#endif
