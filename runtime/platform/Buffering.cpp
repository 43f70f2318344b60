#include "platform/Buffering.h"

#include "engine/Protocol.h"

#include <algorithm>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" FILE *_IO_iter_begin();

namespace specc {
namespace {

// glibc's flags.
constexpr int Unbuffered = 0x2;
constexpr int InBackup = 0x100;
constexpr int LineBuffered = 0x200;
constexpr int Putting = 0x800;

bool has(FILE *Stream, int Flag) { return (Stream->_flags & Flag) != 0; }

bool isLineBuffered(FILE *Stream) {
  return __flbf(Stream) != 0 || (__fbufsize(Stream) == 0 && isatty(fileno(Stream)) != 0);
}

} // namespace

std::vector<FILE *> openStreams() {
  std::vector<FILE *> All;
  for (FILE *Each = _IO_iter_begin(); Each; Each = Each->_chain)
    All.push_back(Each);
  return All;
}

size_t bufferSizeOf(FILE *Stream) {
  if (size_t Size = __fbufsize(Stream))
    return Size;
  if (has(Stream, Unbuffered))
    return 1;
  struct stat File{};
  return fstat(fileno(Stream), &File) == 0 && File.st_blksize > 0
             ? std::min<size_t>(File.st_blksize, BUFSIZ)
             : BUFSIZ;
}

Flushing flushingOf(FILE *Stream) {
  // Each call reaches the file at once, but only a socket may keep the writes apart.
  if (struct stat File{}; has(Stream, Unbuffered))
    return fstat(fileno(Stream), &File) == 0 && S_ISSOCK(File.st_mode) ? Flushing::ByCall
                                                                       : Flushing::ByLength;
  // After a late `setvbuf`, a stream mistakes the room in its buffer until its next flush.
  bool ByLine = isLineBuffered(Stream);
  bool Mistaken = has(Stream, Putting) && (ByLine ? Stream->_IO_write_end > Stream->_IO_write_ptr
                                                  : Stream->_IO_write_end != Stream->_IO_buf_end);
  if (Mistaken || bufferSizeOf(Stream) <= Effect::LongestText)
    return Flushing::ByCall;
  return ByLine ? Flushing::ByLine : Flushing::ByLength;
}

bool fetchingFlushes(FILE *Stream) {
  return (has(Stream, Unbuffered) || isLineBuffered(Stream)) && isLineBuffered(stdout);
}

void readWithoutFlush(FILE *Stream, std::span<char> Target) {
  // glibc looks at `stdout` only for these, so the program may have closed it otherwise.
  int Cleared = has(Stream, Unbuffered | LineBuffered) ? stdout->_flags & LineBuffered : 0;
  if (Cleared != 0)
    stdout->_flags &= ~Cleared;
  std::ignore = std::fread(Target.data(), 1, Target.size(), Stream);
  if (Cleared != 0)
    stdout->_flags |= Cleared;
}

bool isWritable(FILE *Stream) { return __fwritable(Stream) != 0; }
bool hasUnwritten(FILE *Stream) { return __fpending(Stream) != 0; }
std::span<const char> unreadIn(FILE *Stream) {
  return {Stream->_IO_read_ptr, Stream->_IO_read_end};
}

bool readsPushback(FILE *Stream) { return has(Stream, InBackup); }

bool isPlainFile(FILE *Stream) {
  constexpr int NotOwnBuffer = 1;
  return fileno(Stream) >= 0 &&
         ((Stream->_flags & NotOwnBuffer) == 0 || Stream->_IO_buf_base == Stream->_shortbuf);
}

} // namespace specc
