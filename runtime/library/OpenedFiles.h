// The files that a task opens for reading. It reads each whole, and must close it before it ends,
// so the master never sees the stream.
#ifndef SPECC_RUNTIME_LIBRARY_OPENEDFILES_H
#define SPECC_RUNTIME_LIBRARY_OPENEDFILES_H

#include "memory/HiddenState.h"

#include <cstdio>
#include <string>

namespace specc {

struct OpenedFile {
  std::string Contents;
  InputPosition Position;
  /// What `feof` says.
  bool MetEnd = false;
  /// A real stream over the contents, once `fscanf` has needed one.
  FILE *Mirror = nullptr;
};

/// Null for a stream of the master's.
OpenedFile *findOpenedFile(Address Stream);

} // namespace specc

#endif
