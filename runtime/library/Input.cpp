// stdio's reading functions, over input that the master has peeked at. The end of
// a window is not the end of the stream, so meeting it ends the task.
#include "library/Conversion.h"
#include "slave/Access.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>
#include <tuple>

using namespace specc;

namespace {

[[noreturn]] void reachEndOfWindow() { leaveToMaster("reads past the input that has arrived"); }

class Reader {
public:
  explicit Reader(Address Stream) {
    const std::vector<InputWindow> &Windows = CurrentTask->Region.Windows;
    auto Found = std::ranges::find(Windows, Stream, &InputWindow::Stream);
    if (Found == Windows.end())
      endTask(Outcome::NeedsInput, "reads a stream that cannot be peeked at", Stream);
    Index = Found - Windows.begin();
    All = {pointerTo(Found->Bytes.Begin), Found->Bytes.size()};
    Position = &hiddenState().InputPosition[Index];
    willUpdate(Position, sizeof *Position);
    if (*Position > All.size())
      reachEndOfWindow();
  }

  std::string_view take(size_t Count) {
    if (Count > All.size() - *Position)
      reachEndOfWindow();
    *Position += Count;
    return All.substr(*Position - Count, Count);
  }

  /// Up to and including the delimiter.
  std::string_view takeLine(char Delimiter, size_t Limit) {
    size_t Length = All.substr(*Position, Limit).find(Delimiter);
    return take(Length == std::string_view::npos ? Limit : Length + 1);
  }

  bool putBack(char Letter) {
    if (*Position == 0 || All[*Position - 1] != Letter)
      return false;
    --*Position;
    return true;
  }

  /// Lets `Scan` read from a real stream that stands at the same place.
  int scan(const std::function<int(FILE *)> &Scan) {
    struct Mirror {
      FILE *Stream;
      uint64_t Region;
    };
    static std::array<Mirror, HiddenState::MostStreams> Mirrors;
    Mirror &Own = Mirrors[Index];
    if (KeepErrno Keep; Own.Region != CurrentTask->RegionNumber || !Own.Stream) {
      if (Own.Stream)
        std::fclose(Own.Stream);
      Own = {fmemopen(const_cast<char *>(All.data()), All.size(), "r"), CurrentTask->RegionNumber};
    }
    if (!Own.Stream)
      reachEndOfWindow();
    std::clearerr(Own.Stream);
    if (uint64_t(std::ftell(Own.Stream)) != *Position)
      std::ignore = std::fseek(Own.Stream, long(*Position), SEEK_SET);
    int Result = Scan(Own.Stream);
    if (std::feof(Own.Stream) != 0)
      reachEndOfWindow();
    *Position = std::ftell(Own.Stream);
    return Result;
  }

private:
  size_t Index = 0;
  std::string_view All;
  uint64_t *Position = nullptr;
};

/// Scans into buffers of its own, since only the result tells which of the
/// program's variables are written, and how much of each.
class ScanTargets {
public:
  static constexpr size_t Most = 16;

  ScanTargets(const char *Format, va_list Arguments);

  template <typename Scanner, typename Source>
  static int scan(Scanner Scan, Source From, const char *Format) {
    return std::apply([&](auto... Each) { return Scan(From, Format, Each...); }, buffers());
  }
  int deliver(int Assigned) const;

private:
  /// A field that outgrows its buffer meets a guard page, which ends the task.
  static const std::array<char *, Most> &buffers();
  static size_t sizeOf(const Conversion &Part, const char *Value);

  std::array<Conversion, Most> Parts;
  std::array<void *, Most> Targets{};
  size_t Count = 0;
};

constexpr char Untouched = char(0xff);

const std::array<char *, ScanTargets::Most> &ScanTargets::buffers() {
  static const std::array<char *, Most> Buffers = [] {
    std::array<char *, Most> Made{};
    for (char *&Each : Made) {
      Each = reserve(MiB + PageSize);
      mprotect(Each + MiB, PageSize, PROT_NONE);
    }
    return Made;
  }();
  return Buffers;
}

ScanTargets::ScanTargets(const char *Format, va_list Arguments) {
  std::string_view Rest(Format, readString(Format));
  while (std::optional<Conversion> Part = nextConversion(Rest, true)) {
    bool IsText = Part->isOneOf("s[") || (Part->Letter == 'c' && Part->Options.empty());
    // Before C99, `%as` allocated. Few programs scan with `%a`.
    bool Usual = Part->isInteger() || (Part->isFloating() && Part->Letter != 'a') ||
                 (Part->Letter == 'n' && Part->integerSize() >= sizeof(int)) ||
                 (IsText && Part->Length.empty());
    if (Part->hasOption('*') && !Part->hasOption('$'))
      continue;
    if (!Usual || Part->hasOption('$') || Count == Most)
      leaveToMaster("scans with an unusual conversion");
    std::memset(buffers()[Count], Untouched, sizeof(long));
    Parts[Count] = *Part;
    Targets[Count++] = va_arg(Arguments, void *);
  }
}

size_t ScanTargets::sizeOf(const Conversion &Part, const char *Value) {
  constexpr size_t LongDoubleBytes = 10;
  if (Part.isFloating() && Part.isLongDouble())
    return LongDoubleBytes;
  if (Part.isFloating())
    return Part.Length.empty() ? sizeof(float) : sizeof(double);
  if (Part.isOneOf("s["))
    return std::strlen(Value) + 1;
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
  return Targets.deliver(
      Reader(Stream).scan([&](FILE *Mirror) { return ScanTargets::scan(fscanf, Mirror, Format); }));
}

Address standardInput() { return CurrentTask->Region.StandardStreams[0]; }

} // namespace

SPECC_STAND_IN(int, fgetc)(Address Stream) {
  return static_cast<unsigned char>(Reader(Stream).take(1).front());
}
SPECC_STAND_IN(int, getchar)() { return specc_task_fgetc(standardInput()); }
SPECC_STAND_IN(int, ungetc)(int Letter, Address Stream) {
  if (Letter == EOF || !Reader(Stream).putBack(char(Letter)))
    leaveToMaster("pushes back what it did not read");
  return static_cast<unsigned char>(Letter);
}
/// A stream with either flag set gets no window.
SPECC_STAND_IN(int, feof)(Address Stream) {
  Reader(Stream).take(0);
  return 0;
}

SPECC_STAND_IN(char *, fgets)(char *Target, int Capacity, Address Stream) {
  if (Capacity < 2)
    leaveToMaster("reads an empty line");
  writeString(Target, Reader(Stream).takeLine('\n', Capacity - 1));
  return Target;
}
SPECC_STAND_IN(size_t, fread)(char *Items, size_t Size, size_t Count, Address Stream) {
  std::string_view Data = Reader(Stream).take(Size * Count);
  willWrite(Items, Data.size());
  return Data.copy(Items, Data.size()) == 0 ? 0 : Count;
}
SPECC_STAND_IN(ssize_t, getdelim)(char **Buffer, size_t *Capacity, int Delimiter, Address Stream) {
  willRead(static_cast<void *>(Buffer), sizeof *Buffer);
  willRead(Capacity, sizeof *Capacity);
  std::string_view Line = Reader(Stream).takeLine(char(Delimiter), SIZE_MAX);
  // The new capacity would depend on where glibc's own buffer happens to end.
  if (!*Buffer || Line.size() >= *Capacity)
    leaveToMaster("outgrows the buffer of getline");
  writeString(*Buffer, Line);
  return ssize_t(Line.size());
}
SPECC_STAND_IN(ssize_t, getline)(char **Buffer, size_t *Capacity, Address Stream) {
  return specc_task_getdelim(Buffer, Capacity, '\n', Stream);
}

SPECC_STAND_IN(int, fscanf)(Address Stream, const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  int Result = scanStream(Stream, Format, Arguments);
  va_end(Arguments);
  return Result;
}
SPECC_STAND_IN(int, scanf)(const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  int Result = scanStream(standardInput(), Format, Arguments);
  va_end(Arguments);
  return Result;
}
SPECC_STAND_IN(int, sscanf)(const char *Text, const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  ScanTargets Targets(Format, Arguments);
  va_end(Arguments);
  readString(Text);
  return Targets.deliver(ScanTargets::scan(sscanf, Text, Format));
}
