#include "library/Streams.h"

#include "library/PrintCall.h"
#include "platform/Buffering.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cwchar>
#include <fcntl.h>
#include <string_view>
#include <unistd.h>

namespace specc {
namespace {

/// The one that has last been given a stream, unless it has forgotten them. Only the master's own
/// iterations ask for it, and no other region begins while they run.
const Streams *Latest;

/// Null for a descriptor.
FILE *streamAt(Address Where) { return isDescriptor(Where) ? nullptr : pointerTo<FILE>(Where); }

/// Nothing for a stream that a task has opened, and for one that has no descriptor.
std::optional<OpenFile> fileBehind(Address Where) {
  if (Where == 0 || layout::Reserved.contains(Where))
    return std::nullopt;
  return OpenFile::of(isDescriptor(Where) ? descriptorOf(Where) : fileno(streamAt(Where)));
}

/// A task has taken it that all is written.
void writeAll(int Descriptor, std::span<const char> Data) {
  do {
    ssize_t Count = write(Descriptor, Data.data(), Data.size());
    if (Count < 0 && errno != EINTR)
      return;
    Data = Data.subspan(std::max<ssize_t>(Count, 0));
  } while (!Data.empty());
}

void writeText(FILE *Stream, std::string_view Text) {
  // In one piece, a full buffer could flush the start of the unfinished line too.
  if (hiddenState().flushingOf(addressOf(Stream)) == Flushing::ByLine)
    Text.remove_prefix(std::fwrite(Text.data(), 1, Text.rfind('\n') + 1, Stream));
  std::fwrite(Text.data(), 1, Text.size(), Stream);
}

} // namespace

Streams::~Streams() {
  consume();
  forget();
}

void Streams::forget() {
  Asked.clear();
  Open.clear();
  Writable.clear();
  Latest = Latest == this ? nullptr : Latest;
}

bool Streams::isInUse(Address Where) {
  if (!Latest)
    return false;
  if (!isDescriptor(Where))
    return std::ranges::count(Latest->Asked, Where) != 0 ||
           std::ranges::count(Latest->Writable, Where, &Outlet::Stream) != 0;
  std::optional<OpenFile> File = Latest->Open.empty() ? std::nullopt : fileBehind(Where);
  return File && std::ranges::any_of(Latest->Open, [&](const Window &Each) {
           return Each.File.Identity == File->Identity;
         });
}

bool Streams::peek(Address Where, size_t Size) {
  Latest = this;
  Asked.push_back(Where);
  FILE *Stream = streamAt(Where);
  std::optional<OpenFile> File = fileBehind(Where);
  if (!File || Open.size() == HiddenState::MostStreams)
    return false;
  // How much one `read` gets from a pipe depends on when it is made.
  if (Stream ? isWritable(Stream) || std::feof(Stream) != 0 || std::ferror(Stream) != 0 ||
                   std::fwide(Stream, 0) > 0 || readsPushback(Stream)
             : !File->IsRegular || (fcntl(File->Descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
    return false;

  Window Added{Stream, *File, File->offset()};
  std::span<const char> Unread = Stream ? unreadIn(Stream) : std::span<const char>();
  size_t Buffered = Unread.size();
  Size =
      File->IsRegular ? std::clamp<int64_t>(File->Size - Added.Offset, 0, int64_t(Size)) : 64 * KiB;
  // Two streams may share a place in one file, where each would fetch what the other has not.
  if (std::ranges::any_of(Open, [&](const Window &Each) {
        return Each.File.Identity == File->Identity && Each.Offset == Added.Offset;
      }))
    Size = 0;
  // Positions have 32 bits, and a stream that maps its file has all of it in its buffer.
  Added.Contents = Buffered < GiB ? mapScratch(Buffered + Size + 1) : nullptr;
  if (!Added.Contents)
    return false;
  char *Rest = std::ranges::copy(Unread, Added.Contents.get()).out;
  Added.Shown = {Where,
                 {addressOf(Added.Contents.get()), addressOf(Rest) + File->peek({Rest, Size})},
                 Buffered,
                 Stream ? bufferSizeOf(Stream) : 1,
                 Stream && fetchingFlushes(Stream)};
  hiddenState().Input[Open.size()] = {};
  Open.push_back(std::move(Added));
  return true;
}

void Streams::consume() {
  for (size_t Index = 0; Index < Open.size(); ++Index) {
    Window &Each = Open[Index];
    auto [Taken, Fetched] = hiddenState().Input[Index];
    if (!Each.Stream && std::exchange(Each.Consumed, Taken) != Taken)
      lseek(Each.File.Descriptor, Each.Offset + Taken, SEEK_SET);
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
  FILE *Stream = streamAt(Where);
  std::optional<OpenFile> File = fileBehind(Where);
  return File && File->IsRegular && !(Stream && fetchingFlushes(Stream)) &&
         std::ranges::none_of(openStreams(), [&](FILE *Each) {
           std::optional<OpenFile> Other = OpenFile::of(fileno(Each));
           return Each != Stream && Other && Other->Identity == File->Identity;
         });
}

bool Streams::follow() {
  bool Inside = true;
  for (size_t Index = 0; Index < Open.size(); ++Index) {
    Window &Each = Open[Index];
    FILE *Stream = Each.Stream;
    auto Taken =
        size_t((Stream ? ftello(Stream) : Each.File.offset()) - Each.Offset) + Each.Shown.Buffered;
    Inside &=
        Taken <= Each.Shown.Bytes.size() &&
        (!Stream || (std::feof(Stream) == 0 && std::ferror(Stream) == 0 && !readsPushback(Stream)));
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

bool Streams::canWrite(Address Where, EffectKind How) {
  Latest = this;
  FILE *Stream = streamAt(Where);
  auto Known = std::ranges::find(Writable, Where, &Outlet::Stream);
  if (Known == Writable.end()) {
    // A stream without a descriptor writes to the program's memory or calls its code.
    std::optional<OpenFile> File = fileBehind(Where);
    // A task takes it that its writes succeed, so the failures that can be foreseen are the
    // master's.
    if (!File || File->mayFailToWrite() ||
        (Stream ? !isWritable(Stream) || std::fwide(Stream, 0) > 0
                : !File->takesAnyWrite() || File->isMapped()) ||
        std::ranges::any_of(Open, [&](const Window &Each) {
          return File->IsRegular && Each.File.Identity == File->Identity;
        }))
      return false;
    Known = Writable.insert(
        Known, {Where, *File, Stream && flushingOf(Stream) <= hiddenState().flushingOf(Where)});
  }
  return (!Stream || std::ferror(Stream) == 0) && (How != EffectKind::Text || Known->TakesText);
}

/// Not if tasks write to the file, since this one's own writes have yet to reach it.
bool Streams::stillHolds(const Observation &Seen) const {
  std::optional<OpenFile> File =
      Seen.Path.empty() ? OpenFile::of(Seen.Descriptor) : openRegularFile(Seen.Path.c_str());
  bool Holds = File && File->contents(Seen.Offset, Seen.Wanted) == Seen.Contents &&
               std::ranges::none_of(Writable, [&](const Outlet &Each) {
                 return Each.File.Identity == File->Identity;
               });
  if (File && !Seen.Path.empty())
    close(File->Descriptor);
  return Holds;
}

bool Streams::canReplay(std::span<const char> Effects) {
  bool Possible = true;
  forEachEffect(Effects, [&](const Effect &Entry, std::span<const char>) {
    if (Entry.Kind == EffectKind::Free || Entry.Kind == EffectKind::Observe || !Possible)
      return;
    if (Entry.Target != 0)
      Possible = canWrite(Entry.Target, Entry.Kind);
    else
      Possible =
          Entry.Kind == EffectKind::Flush && std::ranges::all_of(openStreams(), [&](FILE *Each) {
            return !hasUnwritten(Each) || canWrite(addressOf(Each), Entry.Kind);
          });
  });
  forEachEffect(Effects, [&](const Effect &Entry, std::span<const char> Data) {
    if (Observation Seen; Entry.Kind == EffectKind::Observe && Possible) {
      Decoder{Data}(Seen);
      Possible = stillHolds(Seen);
    }
  });
  return Possible;
}

void Streams::replay(std::span<const char> Effects) {
  if (Effects.empty())
    return;
  // Whoever takes the output may be waiting for room in a pipe that the tasks have read.
  consume();
  forEachEffect(Effects, [](const Effect &Entry, std::span<const char> Data) {
    if (isDescriptor(Entry.Target) && Entry.Kind == EffectKind::Write)
      return writeAll(descriptorOf(Entry.Target), Data);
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
    case EffectKind::Observe:
      break;
    case EffectKind::Flush:
      std::fflush(Stream);
      break;
    }
    if (Stream && ferror_unlocked(Stream) != 0)
      hiddenState().Errno = errno;
  });
}

} // namespace specc

extern "C" __attribute__((nothrow)) void specc_watch_stream(void *Stream) {
  if (specc::KeepErrno Keep; specc::Streams::isInUse(specc::addressOf(Stream)))
    specc_interrupt();
}

extern "C" __attribute__((nothrow)) void specc_watch_descriptor(int Descriptor) {
  if (specc::isDescriptor(specc::streamOf(Descriptor)))
    specc_watch_stream(specc::pointerTo(specc::streamOf(Descriptor)));
  else
    specc_interrupt();
}
