// stdio's writing functions. Tasks format the text; the master writes it at commit.
#include "library/Conversion.h"
#include "slave/Access.h"

#include <charconv>
#include <cstdarg>
#include <cstdio>

using namespace specc;

namespace {

/// How far a `%s` may read. Takes the arguments that its stars stand for.
size_t takePrecision(const Conversion &Part, va_list Arguments) {
  size_t Point = Part.Options.find('.');
  if (Part.Options.substr(0, Point).find('*') != std::string_view::npos)
    va_arg(Arguments, int);
  if (Point == std::string_view::npos)
    return SIZE_MAX;
  std::string_view Digits = Part.Options.substr(Point + 1);
  if (Digits == "*") {
    int Given = va_arg(Arguments, int);
    return Given < 0 ? SIZE_MAX : Given;
  }
  size_t Precision = 0;
  std::from_chars(Digits.begin(), Digits.end(), Precision);
  return Precision;
}

/// False if the format makes `printf` follow no pointer.
bool trackArguments(std::string_view Format, va_list Arguments) {
  bool Follows = false;
  while (std::optional<Conversion> Part = nextConversion(Format, false)) {
    if (Part->hasOption('$'))
      leaveToMaster("prints with numbered arguments");
    size_t Precision = takePrecision(*Part, Arguments);
    Follows |= Part->isOneOf("sn");
    if (Part->isInteger() || Part->isOneOf("cp")) {
      va_arg(Arguments, long);
    } else if (Part->isFloating()) {
      if (Part->isLongDouble()) // NOLINT(bugprone-branch-clone)
        va_arg(Arguments, long double);
      else
        va_arg(Arguments, double);
    } else if (Part->Letter == 'n') {
      willWrite(va_arg(Arguments, void *), Part->integerSize());
    } else if (Part->Letter != 's' || !Part->Length.empty()) {
      leaveToMaster("prints with an unusual conversion");
    } else if (const char *Text = va_arg(Arguments, const char *)) {
      readString(Text, Precision);
    }
  }
  return Follows;
}

/// Valid until the next call.
std::string_view format(const char *Format, va_list Arguments) {
  constexpr size_t LongestText = 16 * MiB;
  static char *const Buffer = reserve(LongestText);
  // Constant formats that were found to touch nothing, by a hash of their addresses.
  static std::array<const char *, 61> Harmless;
  if (const char *&Known = Harmless[addressOf(Format) % Harmless.size()];
      Known != Format || !Format) {
    va_list Copy;
    va_copy(Copy, Arguments);
    size_t Length = readString(Format);
    if (!trackArguments({Format, Length}, Copy) &&
        layout::constants().contains(addressOf(Format), Length + 1))
      Known = Format;
    va_end(Copy);
  }
  int Length = std::vsnprintf(Buffer, LongestText, Format, Arguments);
  if (Length < 0 || size_t(Length) >= LongestText)
    leaveToMaster("prints more than 16 MiB at once");
  return {Buffer, size_t(Length)};
}

int print(Address Stream, std::string_view Text) {
  logEffect({EffectKind::Write, Stream, Text.size()}, Text.begin());
  return int(Text.size());
}

int store(char *Target, size_t Capacity, std::string_view Text) {
  if (Capacity != 0)
    writeString(Target, Text.substr(0, Capacity - 1));
  return int(Text.size());
}

Address standardOutput() { return CurrentTask->Region.StandardStreams[1]; }

} // namespace

#define SPECC_FORMATTED(Text, Format)                                                              \
  va_list Arguments;                                                                               \
  va_start(Arguments, Format);                                                                     \
  std::string_view Text = format(Format, Arguments);                                               \
  va_end(Arguments)

// A stream is an address in the master, which a slave must not follow.
SPECC_STAND_IN(Address, stream)(int Number) { return CurrentTask->Region.StandardStreams[Number]; }

SPECC_STAND_IN(int, printf)(const char *Format, ...) {
  SPECC_FORMATTED(Text, Format);
  return print(standardOutput(), Text);
}
SPECC_STAND_IN(int, fprintf)(Address Stream, const char *Format, ...) {
  SPECC_FORMATTED(Text, Format);
  return print(Stream, Text);
}
SPECC_STAND_IN(int, sprintf)(char *Target, const char *Format, ...) {
  SPECC_FORMATTED(Text, Format);
  return store(Target, SIZE_MAX, Text);
}
SPECC_STAND_IN(int, snprintf)(char *Target, size_t Capacity, const char *Format, ...) {
  SPECC_FORMATTED(Text, Format);
  return store(Target, Capacity, Text);
}

SPECC_STAND_IN(int, fputc)(int Letter, Address Stream) {
  auto Byte = char(Letter);
  print(Stream, {&Byte, 1});
  return static_cast<unsigned char>(Byte);
}
SPECC_STAND_IN(int, putchar)(int Letter) { return specc_task_fputc(Letter, standardOutput()); }
SPECC_STAND_IN(int, fputs)(const char *Text, Address Stream) {
  print(Stream, {Text, readString(Text)});
  return 1; // As glibc's does.
}
SPECC_STAND_IN(int, puts)(const char *Text) {
  int Length = print(standardOutput(), {Text, readString(Text)});
  return Length + print(standardOutput(), "\n");
}
SPECC_STAND_IN(size_t, fwrite)(const char *Items, size_t Size, size_t Count, Address Stream) {
  if (Size * Count == 0)
    return 0;
  willRead(Items, Size * Count);
  print(Stream, {Items, Size * Count});
  return Count;
}
SPECC_STAND_IN(int, fflush)(Address Stream) {
  logEffect({EffectKind::Flush, Stream, 0});
  return 0;
}
