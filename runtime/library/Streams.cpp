#include "library/Streams.h"

#include "library/PrintCall.h"
#include "platform/Buffering.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cwchar>
#include <string_view>

namespace specc {
namespace {

void writeText(FILE *Stream, std::string_view Text) {
  // In one piece, a full buffer could flush the start of the unfinished line too.
  if (hiddenState().flushingOf(addressOf(Stream)) == Flushing::ByLine)
    Text.remove_prefix(std::fwrite(Text.data(), 1, Text.rfind('\n') + 1, Stream));
  std::fwrite(Text.data(), 1, Text.size(), Stream);
}

} // namespace

bool Streams::peek(Address Where, size_t Size) {
  auto *Stream = pointerTo<FILE>(Where);
  if (!Stream || Open.size() == HiddenState::MostStreams || isWritable(Stream) ||
      std::feof(Stream) != 0 || std::ferror(Stream) != 0 || std::fwide(Stream, 0) > 0 ||
      readsPushback(Stream))
    return false;
  std::optional<OpenFile> File = OpenFile::of(fileno(Stream));
  if (!File)
    return false;

  Window Added{Stream, *File, File->offset()};
  std::span<const char> Unread = unreadIn(Stream);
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
  std::optional<OpenFile> File = Stream ? OpenFile::of(fileno(Stream)) : std::nullopt;
  return File && File->IsRegular && !fetchingFlushes(Stream) &&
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
    std::optional<OpenFile> File = OpenFile::of(fileno(Stream));
    // A task takes it that its writes succeed, so the failures that can be foreseen are the
    // master's.
    if (!isWritable(Stream) || std::fwide(Stream, 0) > 0 || !File || File->mayFailToWrite() ||
        std::ranges::any_of(Open, [&](const Window &Each) {
          return File->IsRegular && Each.File.Identity == File->Identity;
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
            return !hasUnwritten(Each) || canWrite(Each, Entry.Kind);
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
