// What a task has read of a file by itself. The file may be changing, or be another on the slave's
// host, so the master reads it again at the commit and compares.
#ifndef SPECC_RUNTIME_LIBRARY_OBSERVATION_H
#define SPECC_RUNTIME_LIBRARY_OBSERVATION_H

#include <cstdint>
#include <string>

namespace specc {

struct Observation {
  /// Empty for a descriptor of the master's.
  std::string Path;
  int Descriptor = -1;
  int64_t Offset = 0;
  /// There are fewer bytes if the file ends first.
  size_t Wanted = 0;
  std::string Contents;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Path, Self.Descriptor, Self.Offset, Self.Wanted, Self.Contents);
  }
};

} // namespace specc

#endif
