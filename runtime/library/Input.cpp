// The reading functions, over input that the master has peeked at or a file that the task has
// opened. The end of a window is not the end of the stream, so meeting it ends the task.
#include "library/Conversion.h"
#include "library/OpenedFiles.h"
#include "platform/Mappings.h"
#include "slave/Access.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <functional>
#include <tuple>
#include <unistd.h>
#include <utility>

using namespace specc;

namespace {

[[noreturn]] void reachEndOfWindow() { leaveToMaster("reads past the input that has arrived"); }

class Reader {
public:
  using Scanner = std::function<int(FILE *)>;

  explicit Reader(Address Stream) : Opened(findOpenedFile(Stream)) {
    if (Opened) {
      static constexpr InputWindow Plain;
      Window = &Plain;
      All = Opened->Contents;
      Position = &Opened->Position;
      return;
    }
    const std::vector<InputWindow> &Windows = CurrentTask->Region.Windows;
    auto Found = std::ranges::find(Windows, Stream, &InputWindow::Stream);
    if (Found == Windows.end())
      endTask(Outcome::NeedsInput, "reads a stream that cannot be peeked at", Stream);
    Index = Found - Windows.begin();
    Window = &*Found;
    All = {pointerTo(Found->Bytes.Begin), Found->Bytes.size()};
    Position = &hiddenState().Input[Index];
    willUpdate(Position, sizeof *Position);
    if (Position->Taken > All.size())
      reachEndOfWindow();
  }

  bool metEnd() const { return Opened && Opened->MetEnd; }

  std::string_view take(size_t Count) {
    flushIfFetching(Count);
    return advance(Count);
  }

  /// As `fread` does, which fetches whole blocks without the buffer and without a flush.
  std::string_view takeItems(size_t Count) {
    if (Count < Window->BlockSize)
      return take(Count);
    if (Window->hasTinyBlocks() || (Window->FlushesOutput && Window->BlockSize != 1))
      leaveToMaster("reads blocks from a stream with an unusual buffer");
    return advance(Count);
  }

  /// Up to and including the delimiter.
  std::string_view takeLine(char Delimiter, size_t Limit) {
    size_t Length = All.substr(Position->Taken, Limit).find(Delimiter);
    return take(Length == std::string_view::npos ? Limit : Length + 1);
  }

  bool putBack(char Letter) {
    if (Position->Taken == 0 || All[Position->Taken - 1] != Letter)
      return false;
    --Position->Taken;
    if (Opened)
      Opened->MetEnd = false;
    if (atBlockStart())
      noteFetch();
    return true;
  }

  /// Lets `Scan` read from a real stream that stands at the same place. Returns its result and
  /// the length of the text that it read, and takes nothing.
  std::pair<int, size_t> tryScan(const Scanner &Scan) {
    struct Mirror {
      FILE *Stream;
      uint64_t Region;
    };
    static std::array<Mirror, HiddenState::MostStreams> Mirrors;
    FILE *&Stream = Opened ? Opened->Mirror : Mirrors[Index].Stream;
    bool IsStale = !Opened && std::exchange(Mirrors[Index].Region, CurrentTask->RegionNumber) !=
                                  CurrentTask->RegionNumber;
    if (KeepErrno Keep; IsStale || !Stream) {
      if (Stream)
        std::fclose(Stream);
      Stream = openText(All);
    }
    if (!Stream)
      reachEndOfWindow();
    std::clearerr(Stream);
    if (std::ftell(Stream) != Position->Taken)
      std::ignore = std::fseek(Stream, Position->Taken, SEEK_SET);
    int Result = Scan(Stream);
    if (std::feof(Stream) != 0)
      meetEnd();
    return {Result, std::ftell(Stream) - Position->Taken};
  }

  std::string_view ahead(size_t Count) const { return All.substr(Position->Taken, Count); }

  /// Takes what `Scan` has read. Only a scan of that text alone shows whether it looked further.
  void takeScanned(size_t Count, const Scanner &Scan) {
    std::string_view Text = take(Count);
    if (Opened || !atBlockStart())
      return;
    KeepErrno Keep;
    FILE *Alone = openText(Text);
    if (!Alone)
      reachEndOfWindow();
    Scan(Alone);
    bool LookedFurther = std::feof(Alone) != 0;
    std::fclose(Alone);
    if (LookedFurther) {
      flushIfFetching(1);
      noteFetch();
    }
  }

private:
  static FILE *openText(std::string_view Text) {
    return fmemopen(const_cast<char *>(Text.data()), Text.size(), "r");
  }

  void meetEnd() {
    if (!Opened)
      reachEndOfWindow();
    Opened->MetEnd = true;
  }

  std::string_view advance(size_t Count) {
    if (Count > All.size() - Position->Taken) {
      meetEnd();
      Count = All.size() - Position->Taken;
    }
    Position->Taken += Count;
    return All.substr(Position->Taken - Count, Count);
  }

  bool atBlockStart() const { return Window->nextBlock(Position->Taken) == Position->Taken; }

  void flushIfFetching(size_t Count) const {
    if (Window->FlushesOutput &&
        Window->nextBlock(std::max(Position->Taken, Position->Fetched)) - Position->Taken < Count)
      logEffect({EffectKind::Flush, standardStream(STDOUT_FILENO), 0});
  }

  /// How far the descriptor has been read shows to whoever else reads it.
  void noteFetch() { Position->Fetched = std::max(Position->Fetched, Position->Taken + 1); }

  OpenedFile *Opened;
  size_t Index = 0;
  const InputWindow *Window = nullptr;
  std::string_view All;
  InputPosition *Position = nullptr;
};

/// Scans into buffers of its own, since only the result tells which of the
/// program's variables are written, and how much of each.
class ScanTargets {
public:
  static constexpr size_t Most = 16;

  ScanTargets(const char *Format, va_list Given);

  template <typename Scanner, typename Source>
  static int scan(Scanner Scan, Source From, const char *Format) {
    return std::apply([&](auto... Each) { return Scan(From, Format, Each...); }, buffers());
  }
  /// Before a scan of so many bytes with a NUL among them, which `%s` stores like any other.
  void expectNul(size_t Length);
  int deliver(int Assigned) const;

  /// It has a `%i`.
  bool GuessesBase = false;

private:
  static constexpr size_t BufferSize = MiB;

  /// A field that outgrows its buffer meets a guard page, which ends the task.
  static const std::array<char *, Most> &buffers();
  size_t sizeOf(const Conversion &Part, const char *Value) const;

  std::array<Conversion, Most> Parts;
  std::array<void *, Most> Targets{};
  size_t Count = 0;
  /// Not 0: a string ends at the last NUL in so many bytes of its buffer.
  size_t Filled = 0;
};

constexpr char Untouched = char(0xff);

const std::array<char *, ScanTargets::Most> &ScanTargets::buffers() {
  static const std::array<char *, Most> Buffers = [] {
    std::array<char *, Most> Made{};
    for (char *&Each : Made) {
      Each = reserve(BufferSize + PageSize);
      guardPageAt(Each + BufferSize);
    }
    return Made;
  }();
  return Buffers;
}

ScanTargets::ScanTargets(const char *Format, va_list Given) {
  va_list Arguments; // The program's list is not written, so that need not be tracked.
  va_copy(Arguments, Given);
  std::string_view Rest(Format, readString(Format));
  while (std::optional<Conversion> Part = nextConversion(Rest, true)) {
    bool IsText = Part->isOneOf("s[") || (Part->Letter == 'c' && Part->Options.empty());
    // Before C99, `%as` allocated. Few programs scan with `%a`.
    bool Usual = Part->isInteger() || (Part->isFloating() && Part->Letter != 'a') ||
                 (Part->Letter == 'n' && Part->integerSize() >= sizeof(int)) ||
                 (IsText && Part->Length.empty());
    GuessesBase |= Part->Letter == 'i';
    if (Part->hasOption('*') && !Part->hasOption('$') && !Part->isOneOf("ambw"))
      continue;
    if (!Usual || Part->hasOption('$') || Count == Most)
      leaveToMaster("scans with an unusual conversion");
    std::memset(buffers()[Count], Untouched, sizeof(long));
    Parts[Count] = *Part;
    Targets[Count++] = va_arg(Arguments, void *);
  }
  va_end(Arguments);
}

void ScanTargets::expectNul(size_t Length) {
  Filled = std::min(Length + 1, BufferSize);
  for (size_t Index = 0; Index < Count; ++Index)
    std::memset(buffers()[Index], Untouched, Filled);
}

size_t ScanTargets::sizeOf(const Conversion &Part, const char *Value) const {
  if (Part.isFloating() && Part.isLongDouble())
    return LongDoubleBytes;
  if (Part.isFloating())
    return Part.Length.empty() || Part.Length.front() == 'h' ? sizeof(float) : sizeof(double);
  if (Part.isOneOf("s["))
    return 1 + (Filled == 0 ? std::strlen(Value) : std::string_view(Value, Filled).rfind('\0'));
  return Part.Letter == 'c' ? 1 : Part.integerSize();
}

int ScanTargets::deliver(int Assigned) const {
  int Left = Assigned;
  for (size_t Index = 0; Index < Count; ++Index) {
    const Conversion &Part = Parts[Index];
    const char *Value = buffers()[Index];
    // A count is never negative, so its last byte shows whether it was reached.
    if (Part.Letter == 'n' ? Value[Part.integerSize() - 1] == Untouched : Left-- <= 0)
      continue;
    size_t Size = sizeOf(Part, Value);
    willWrite(Targets[Index], Size);
    std::memcpy(Targets[Index], Value, Size);
  }
  return Assigned;
}

int scanStream(Address Stream, const char *Format, va_list Arguments) {
  ScanTargets Targets(Format, Arguments);
  Reader Input(Stream);
  Reader::Scanner Scan = [&](FILE *Mirror) { return ScanTargets::scan(fscanf, Mirror, Format); };
  auto [Assigned, Length] = Input.tryScan(Scan);
  if (Input.ahead(Length).find('\0') != std::string_view::npos) {
    Targets.expectNul(Length);
    Input.tryScan(Scan);
  }
  if (Targets.GuessesBase)
    refuseBinaryPrefix(Input.ahead(Length + 1));
  Input.takeScanned(Length, Scan);
  return Targets.deliver(Assigned);
}

int scanText(const char *Text, const char *Format, va_list Arguments) {
  ScanTargets Targets(Format, Arguments);
  if (size_t Length = readString(Text); Targets.GuessesBase)
    refuseBinaryPrefix({Text, Length});
  return Targets.deliver(ScanTargets::scan(sscanf, Text, Format));
}

Address standardInput() { return standardStream(STDIN_FILENO); }

} // namespace

SPECC_STAND_IN(int, fgetc)(Address Stream) {
  std::string_view Next = Reader(Stream).take(1);
  return Next.empty() ? EOF : static_cast<unsigned char>(Next.front());
}
SPECC_STAND_IN(int, getchar)() { return specc_task_fgetc(standardInput()); }
SPECC_STAND_IN(int, ungetc)(int Letter, Address Stream) {
  if (Letter == EOF || !Reader(Stream).putBack(char(Letter)))
    leaveToMaster("pushes back what it did not read");
  return static_cast<unsigned char>(Letter);
}
/// A stream with either flag set gets no window.
SPECC_STAND_IN(int, feof)(Address Stream) { return Reader(Stream).metEnd() ? 1 : 0; }
SPECC_STAND_IN(int, ferror)(Address Stream) {
  Reader(Stream).take(0);
  return 0;
}

SPECC_STAND_IN(char *, fgets)(char *Target, int Capacity, Address Stream) {
  if (Capacity < 2)
    leaveToMaster("reads an empty line");
  std::string_view Line = Reader(Stream).takeLine('\n', Capacity - 1);
  if (Line.empty())
    return nullptr;
  writeString(Target, Line);
  return Target;
}
SPECC_STAND_IN(char *, checked_fgets)(char *Target, size_t Room, int Capacity, Address Stream) {
  requireRoom(Capacity, Room);
  return specc_task_fgets(Target, Capacity, Stream);
}
SPECC_STAND_IN(size_t, fread)(char *Items, size_t Size, size_t Count, Address Stream) {
  std::string_view Data = Reader(Stream).takeItems(Size * Count);
  willWrite(Items, Data.size());
  return Data.copy(Items, Data.size()) == 0 ? 0 : Data.size() / Size;
}
SPECC_STAND_IN(size_t, checked_fread)(char *Items, size_t Room, size_t Size, size_t Count,
                                      Address Stream) {
  requireRoom(Count, Size == 0 ? Count : Room / Size);
  return specc_task_fread(Items, Size, Count, Stream);
}
SPECC_STAND_IN(ssize_t, read)(int Descriptor, char *Target, size_t Size) {
  if (!isDescriptor(streamOf(Descriptor)))
    leaveToMaster("reads from an unusual descriptor");
  return ssize_t(specc_task_fread(Target, 1, Size, streamOf(Descriptor)));
}
SPECC_STAND_IN(ssize_t, checked_read)(int Descriptor, char *Target, size_t Size, size_t Room) {
  requireRoom(Size, Room);
  return specc_task_read(Descriptor, Target, Size);
}
SPECC_STAND_IN(ssize_t, getdelim)(char **Buffer, size_t *Capacity, int Delimiter, Address Stream) {
  willRead(static_cast<void *>(Buffer), sizeof *Buffer);
  willRead(Capacity, sizeof *Capacity);
  std::string_view Line = Reader(Stream).takeLine(char(Delimiter), SIZE_MAX);
  // The new capacity would depend on where glibc's own buffer happens to end.
  if (!*Buffer || Line.size() >= *Capacity)
    leaveToMaster("outgrows the buffer of getline");
  if (Line.empty())
    return -1;
  writeString(*Buffer, Line);
  return ssize_t(Line.size());
}
SPECC_STAND_IN(ssize_t, getline)(char **Buffer, size_t *Capacity, Address Stream) {
  return specc_task_getdelim(Buffer, Capacity, '\n', Stream);
}

SPECC_FORMATTED(, fscanf, scanStream(Stream, Format, Arguments), Address Stream)
SPECC_FORMATTED(, scanf, scanStream(standardInput(), Format, Arguments))
SPECC_FORMATTED(, sscanf, scanText(Text, Format, Arguments), const char *Text)
