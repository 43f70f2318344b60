// What lies behind a descriptor.
#ifndef SPECC_RUNTIME_PLATFORM_FILES_H
#define SPECC_RUNTIME_PLATFORM_FILES_H

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace specc {

struct OpenFile {
  int Descriptor = -1;
  bool IsRegular = false;
  bool IsPipe = false;
  bool IsFullDevice = false;
  /// The device and the inode.
  std::pair<uint64_t, uint64_t> Identity;
  int64_t Size = 0;

  static std::optional<OpenFile> of(int Descriptor);

  /// 0 unless it is regular.
  int64_t offset() const;
  /// Copies what would be read next, and leaves it there. Returns how much.
  size_t peek(std::span<char> Target) const;
  /// Of a regular file, at most that many bytes. Nothing if reading fails.
  std::optional<std::string> contents(int64_t Offset, size_t Most) const;
  bool isMapped() const;
  /// A regular file, a pipe, a terminal or /dev/null. A socket or a device may refuse some sizes.
  bool takesAnyWrite() const;
  /// As far as that can be foreseen.
  bool mayFailToWrite() const;
};

/// Opens nothing but a regular file, since opening a device or a pipe can have effects. The caller
/// closes it.
std::optional<OpenFile> openRegularFile(const char *Path);

bool isTcpConnection(int Descriptor);

} // namespace specc

#endif
