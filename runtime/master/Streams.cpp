#include "master/Streams.h"

#include "library/PrintCall.h"
#include "platform/Buffering.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cwchar>
#include <fcntl.h>
#include <poll.h>
#include <stdio_ext.h>
#include <string_view>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <unistd.h>

namespace specc {
namespace {

bool isSameFile(const struct stat &One, const struct stat &Other) {
  return One.st_dev == Other.st_dev && One.st_ino == Other.st_ino;
}

/// A task takes it that its writes succeed, so the failures that can be foreseen are the master's.
bool mayFailToWrite(int Descriptor, const struct stat &File) {
  int Flags = fcntl(Descriptor, F_GETFL);
  if ((Flags & O_ACCMODE) == O_RDONLY)
    return true;
  if (rlimit Size{}; S_ISREG(File.st_mode))
    return getrlimit(RLIMIT_FSIZE, &Size) != 0 || Size.rlim_cur != RLIM_INFINITY;
  bool IsFullDevice = S_ISCHR(File.st_mode) && File.st_rdev == makedev(1, 7);
  pollfd Reader{Descriptor, 0, 0};
  return IsFullDevice || (Flags & O_NONBLOCK) != 0 || poll(&Reader, 1, 0) > 0;
}

void writeText(FILE *Stream, std::string_view Text) {
  // In one piece, a full buffer could flush the start of the unfinished line too.
  if (hiddenState().flushingOf(addressOf(Stream)) == Flushing::ByLine)
    Text.remove_prefix(std::fwrite(Text.data(), 1, Text.rfind('\n') + 1, Stream));
  std::fwrite(Text.data(), 1, Text.size(), Stream);
}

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
      readsPushback(Stream) || fstat(fileno(Stream), &Added.File) != 0)
    return false;

  size_t Buffered = Stream->_IO_read_end - Stream->_IO_read_ptr;
  int Descriptor = fileno(Stream);
  bool IsFile = S_ISREG(Added.File.st_mode);
  Added.Offset = IsFile ? lseek(Descriptor, 0, SEEK_CUR) : 0;
  Size = IsFile ? std::clamp<off_t>(Added.File.st_size - Added.Offset, 0, off_t(Size)) : 64 * KiB;
  // Two streams may share a place in one file, where each would fetch what the other has not.
  if (std::ranges::any_of(Open, [&](const Window &Each) {
        return isSameFile(Each.File, Added.File) && Each.Offset == Added.Offset;
      }))
    Size = 0;
  // Positions have 32 bits, and a stream that maps its file has all of it in its buffer.
  Added.Contents = Buffered < GiB ? mapScratch(Buffered + Size + 1) : nullptr;
  if (!Added.Contents)
    return false;
  char *Rest = std::copy_n(Stream->_IO_read_ptr, Buffered, Added.Contents.get());
  ssize_t Count = 0;
  if (IsFile)
    Count = pread(Descriptor, Rest, Size, Added.Offset);
  else if (S_ISFIFO(Added.File.st_mode))
    Count = peekPipe(Descriptor, {Rest, Size});
  Added.Shown = {Where,
                 {addressOf(Added.Contents.get()), addressOf(Rest) + std::max<ssize_t>(Count, 0)},
                 Buffered,
                 bufferSizeOf(Stream),
                 fetchingFlushes(Stream)};
  hiddenState().Input[Open.size()] = {};
  Open.push_back(std::move(Added));
  return true;
}

void Streams::consume() {
  for (size_t Index = 0; Index < Open.size(); ++Index) {
    Window &Each = Open[Index];
    auto [Taken, Fetched] = hiddenState().Input[Index];
    char *Contents = Each.Contents.get();
    size_t Step = Each.Shown.hasTinyBlocks() ? Each.Shown.BlockSize - 1 : SIZE_MAX;
    for (size_t End = std::max(Taken, Fetched); Each.Consumed < End;) {
      size_t Count = std::min(Step, End - Each.Consumed);
      readWithoutFlush(Each.Stream, {Contents + Each.Consumed, Count});
      Each.Consumed += Count;
    }
    while (Each.Consumed > Taken)
      std::ungetc(static_cast<unsigned char>(Contents[--Each.Consumed]), Each.Stream);
  }
}

bool Streams::canFollow(Address Where) {
  auto *Stream = pointerTo<FILE>(Where);
  struct stat File{};
  return Stream && fstat(fileno(Stream), &File) == 0 && S_ISREG(File.st_mode) &&
         !fetchingFlushes(Stream) && std::ranges::none_of(openStreams(), [&](FILE *Each) {
           struct stat Other{};
           return Each != Stream && fstat(fileno(Each), &Other) == 0 && isSameFile(File, Other);
         });
}

bool Streams::follow() {
  bool Inside = true;
  for (size_t Index = 0; Index < Open.size(); ++Index) {
    Window &Each = Open[Index];
    FILE *Stream = Each.Stream;
    auto Taken = size_t(ftello(Stream) - Each.Offset) + Each.Shown.Buffered;
    Inside &= Taken <= Each.Shown.Bytes.size() && std::feof(Stream) == 0 &&
              std::ferror(Stream) == 0 && !readsPushback(Stream);
    hiddenState().Input[Index].Taken = Each.Consumed = Taken;
  }
  if (!Inside)
    forget();
  return Inside;
}

std::vector<InputWindow> Streams::windows() const {
  std::vector<InputWindow> All(Open.size());
  std::ranges::transform(Open, All.begin(), &Window::Shown);
  return All;
}

bool Streams::canWrite(FILE *Stream, EffectKind How) {
  auto Known = std::ranges::find(Writable, Stream, &Outlet::Stream);
  if (Known == Writable.end()) {
    // A stream without a descriptor writes to the program's memory or calls its code.
    struct stat File{};
    if (__fwritable(Stream) == 0 || std::fwide(Stream, 0) > 0 ||
        fstat(fileno(Stream), &File) != 0 || mayFailToWrite(fileno(Stream), File) ||
        std::ranges::any_of(Open, [&](const Window &Each) {
          return S_ISREG(File.st_mode) && isSameFile(Each.File, File);
        }))
      return false;
    Known = Writable.insert(
        Known, {Stream, flushingOf(Stream) <= hiddenState().flushingOf(addressOf(Stream))});
  }
  return std::ferror(Stream) == 0 && (How != EffectKind::Text || Known->TakesText);
}

bool Streams::canReplay(std::span<const char> Effects) {
  bool Possible = true;
  forEachEffect(Effects, [&](const Effect &Entry, std::span<const char>) {
    if (Entry.Kind == EffectKind::Free || !Possible)
      return;
    if (Entry.Target != 0)
      Possible = canWrite(pointerTo<FILE>(Entry.Target), Entry.Kind);
    else
      Possible =
          Entry.Kind == EffectKind::Flush && std::ranges::all_of(openStreams(), [&](FILE *Each) {
            return __fpending(Each) == 0 || canWrite(Each, Entry.Kind);
          });
  });
  return Possible;
}

void Streams::replay(std::span<const char> Effects) {
  if (Effects.empty())
    return;
  // Whoever takes the output may be waiting for room in a pipe that the tasks have read.
  consume();
  forEachEffect(Effects, [](const Effect &Entry, std::span<const char> Data) {
    auto *Stream = pointerTo<FILE>(Entry.Target);
    switch (Entry.Kind) {
    case EffectKind::Free:
      return std::free(Stream);
    case EffectKind::Text:
      writeText(Stream, {Data.data(), Data.size()});
      break;
    case EffectKind::Write:
      std::fwrite(Data.data(), 1, Data.size(), Stream);
      break;
    case EffectKind::Put:
      std::fputc(Data.front(), Stream);
      break;
    case EffectKind::Print: {
      PrintCall Call;
      Decoder{Data}(Call);
      Call.printTo(Stream);
      break;
    }
    case EffectKind::Flush:
      std::fflush(Stream);
      break;
    }
    if (Stream && ferror_unlocked(Stream) != 0)
      hiddenState().Errno = errno;
  });
}

} // namespace specc
