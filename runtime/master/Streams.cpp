#include "master/Streams.h"

#include <algorithm>
#include <cstdlib>
#include <cwchar>
#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

namespace specc {
namespace {

/// glibc's flag for a stream that is reading what `ungetc` pushed back.
constexpr int ReadsPushback = 0x100;

/// Copies what a pipe holds, and leaves it there.
ssize_t peekPipe(int Descriptor, std::span<char> Target) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC | O_NONBLOCK) != 0)
    return 0;
  ssize_t Count = tee(Descriptor, Ends[1], Target.size(), SPLICE_F_NONBLOCK);
  if (Count > 0)
    Count = read(Ends[0], Target.data(), Count);
  close(Ends[0]);
  close(Ends[1]);
  return Count;
}

} // namespace

bool Streams::peek(Address Where, size_t Size) {
  auto *Stream = pointerTo<FILE>(Where);
  Window Added{Stream};
  if (!Stream || Open.size() == HiddenState::MostStreams || __fwritable(Stream) != 0 ||
      std::feof(Stream) != 0 || std::ferror(Stream) != 0 || std::fwide(Stream, 0) > 0 ||
      (Stream->_flags & ReadsPushback) != 0 || fstat(fileno(Stream), &Added.File) != 0)
    return false;

  size_t Buffered = Stream->_IO_read_end - Stream->_IO_read_ptr;
  int Descriptor = fileno(Stream);
  bool IsFile = S_ISREG(Added.File.st_mode);
  off_t Offset = IsFile ? lseek(Descriptor, 0, SEEK_CUR) : 0;
  Size = IsFile ? std::clamp<off_t>(Added.File.st_size - Offset, 0, off_t(Size)) : 64 * KiB;
  Added.Contents.reset(static_cast<char *>(std::malloc(Buffered + Size)));
  if (!Added.Contents)
    return false;
  char *Rest = std::copy_n(Stream->_IO_read_ptr, Buffered, Added.Contents.get());
  ssize_t Count = 0;
  if (IsFile)
    Count = pread(Descriptor, Rest, Size, Offset);
  else if (S_ISFIFO(Added.File.st_mode))
    Count = peekPipe(Descriptor, {Rest, Size});
  Added.Size = Buffered + std::max<ssize_t>(Count, 0);
  hiddenState().InputPosition[Open.size()] = 0;
  Open.push_back(std::move(Added));
  return true;
}

Streams::~Streams() {
  for (size_t Index = 0; Index < Open.size(); ++Index)
    if (size_t Count = hiddenState().InputPosition[Index])
      std::ignore = std::fread(Open[Index].Contents.get(), 1, Count, Open[Index].Stream);
}

std::vector<InputWindow> Streams::windows() const {
  std::vector<InputWindow> All;
  for (const Window &Each : Open) {
    Address Begin = addressOf(Each.Contents.get());
    All.push_back({addressOf(Each.Stream), {Begin, Begin + Each.Size}});
  }
  return All;
}

bool Streams::canWrite(FILE *Stream) {
  if (std::ranges::find(Writable, Stream) == Writable.end()) {
    // A stream without a descriptor writes to the program's memory or calls its code.
    struct stat File{};
    if (__fwritable(Stream) == 0 || std::fwide(Stream, 0) > 0 ||
        fstat(fileno(Stream), &File) != 0 || std::ranges::any_of(Open, [&](const Window &Each) {
          return S_ISREG(File.st_mode) && Each.File.st_dev == File.st_dev &&
                 Each.File.st_ino == File.st_ino;
        }))
      return false;
    Writable.push_back(Stream);
  }
  return std::ferror(Stream) == 0;
}

bool Streams::canReplay(std::span<const char> Effects) {
  bool Possible = true;
  forEachEffect(Effects, [&](const Effect &Entry, std::span<const char>) {
    if (Entry.Kind != EffectKind::Free)
      Possible = Possible && (Entry.Target == 0 ? Entry.Kind == EffectKind::Flush
                                                : canWrite(pointerTo<FILE>(Entry.Target)));
  });
  return Possible;
}

void Streams::replay(std::span<const char> Effects) {
  forEachEffect(Effects, [](const Effect &Entry, std::span<const char> Text) {
    if (Entry.Kind == EffectKind::Free)
      std::free(pointerTo(Entry.Target));
    else if (Entry.Kind == EffectKind::Flush)
      std::fflush(pointerTo<FILE>(Entry.Target));
    else
      std::fwrite(Text.data(), 1, Text.size(), pointerTo<FILE>(Entry.Target));
  });
}

} // namespace specc
