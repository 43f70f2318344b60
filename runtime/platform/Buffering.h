// When glibc's streams flush and fetch. A program can see both: in the order in which two streams
// reach one file, in what is lost at `_exit`, and in what is left for another reader.
#ifndef SPECC_RUNTIME_PLATFORM_BUFFERING_H
#define SPECC_RUNTIME_PLATFORM_BUFFERING_H

#include "memory/HiddenState.h"

#include <cstddef>
#include <cstdio>
#include <span>
#include <vector>

namespace specc {

/// Those that `fflush(NULL)` would visit.
std::vector<FILE *> openStreams();

/// Of the buffer that it has, or that it will get at its first use.
size_t bufferSizeOf(FILE *Stream);

/// For a text of at most `Effect::LongestText` bytes.
Flushing flushingOf(FILE *Stream);

/// Whether filling its buffer may flush `stdout`.
bool fetchingFlushes(FILE *Stream);

/// `fread`, without that flush.
void readWithoutFlush(FILE *Stream, std::span<char> Target);

bool isWritable(FILE *Stream);
bool hasUnwritten(FILE *Stream);
std::span<const char> unreadIn(FILE *Stream);

/// It is reading what `ungetc` pushed back.
bool readsPushback(FILE *Stream);

/// It has a descriptor, and no buffer of the program's.
bool isPlainFile(FILE *Stream);

} // namespace specc

#endif
