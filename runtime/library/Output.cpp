// stdio's writing functions. Tasks format the text; the master writes it at commit.
#include "library/Conversion.h"
#include "library/PrintCall.h"
#include "platform/Image.h"
#include "slave/Access.h"

#include <charconv>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <unistd.h>

using namespace specc;

SPECC_STAND_IN(void *, malloc)(size_t Size); // NOLINT(readability-redundant-declaration)

namespace {

/// The argument of a `%s` or a `%ls`, and how far it may be read.
template <typename Char> struct StringArgument {
  const Char *Text;
  size_t Precision;
};

/// The argument of a `%n`.
struct CountArgument {
  void *Target;
  size_t Size;
};

/// Takes the arguments that its stars stand for.
size_t takePrecision(const Conversion &Part, va_list Arguments, auto &Visitor) {
  size_t Point = Part.Options.find('.');
  if (Part.Options.substr(0, Point).find('*') != std::string_view::npos)
    Visitor.take(long(va_arg(Arguments, int)));
  if (Point == std::string_view::npos)
    return SIZE_MAX;
  std::string_view Digits = Part.Options.substr(Point + 1);
  if (Digits == "*") {
    long Given = va_arg(Arguments, int);
    Visitor.take(Given);
    return Given < 0 ? SIZE_MAX : Given;
  }
  size_t Precision = 0;
  std::from_chars(Digits.begin(), Digits.end(), Precision);
  return Precision;
}

/// Leaves `Given` as it is.
void visitArguments(std::string_view Format, va_list Given, auto &Visitor) {
  va_list Arguments;
  va_copy(Arguments, Given);
  while (std::optional<Conversion> Part = nextConversion(Format, false)) {
    if (Part->hasOption('$'))
      leaveToMaster("prints with numbered arguments");
    size_t Precision = takePrecision(*Part, Arguments, Visitor);
    if (Part->isInteger() || Part->isOneOf("cp"))
      Visitor.take(va_arg(Arguments, long)); // NOLINT(bugprone-branch-clone)
    else if (Part->isFloating() && Part->isLongDouble())
      Visitor.take(va_arg(Arguments, long double));
    else if (Part->isFloating())
      Visitor.take(va_arg(Arguments, double));
    else if (Part->Letter == 'n')
      Visitor.take(CountArgument{va_arg(Arguments, void *), Part->integerSize()});
    else if (Part->Letter == 's' && Part->Length.empty())
      Visitor.take(StringArgument<char>{va_arg(Arguments, const char *), Precision});
    else if (Part->Letter == 's' && Part->Length == "l")
      Visitor.take(StringArgument<wchar_t>{va_arg(Arguments, const wchar_t *), Precision});
    else
      leaveToMaster("prints with an unusual conversion");
  }
  va_end(Arguments);
}

struct ArgumentTracker {
  /// The format makes `printf` follow a pointer.
  bool Follows = false;

  static void take(auto) {}
  void take(CountArgument Count) {
    Follows = true;
    willWrite(Count.Target, Count.Size);
  }
  template <typename Char> void take(StringArgument<Char> String) {
    Follows = true;
    if (String.Text)
      readString(String.Text, String.Precision);
  }
};

struct ArgumentSaver {
  PrintCall Call;

  void take(auto Number) { Call.add(Number); }
  /// The task has stored the count already, so the master stores it in a copy.
  void take(CountArgument Count) { Call.addCopy({static_cast<char *>(Count.Target), Count.Size}); }
  static void take(StringArgument<wchar_t>) {
    leaveToMaster("prints wide text to a stream with an unusual buffer");
  }
  void take(StringArgument<char> String) {
    if (String.Text)
      Call.addCopy({String.Text, strnlen(String.Text, String.Precision)});
    else
      Call.add(0L);
  }
};

/// Valid until the next call. Leaves `Arguments` as it is.
std::string_view format(const char *Format, va_list Arguments) {
  constexpr size_t LongestText = 16 * MiB;
  static char *const Buffer = reserve(LongestText);
  // Constant formats that were found to touch nothing, by a hash of their addresses.
  static std::array<const char *, 61> Harmless;
  if (const char *&Known = Harmless[addressOf(Format) % Harmless.size()];
      Known != Format || !Format) {
    size_t Length = readString(Format);
    ArgumentTracker Tracker;
    visitArguments({Format, Length}, Arguments, Tracker);
    if (!Tracker.Follows && image().Constants.contains(addressOf(Format), Length + 1))
      Known = Format;
  }
  va_list Copy;
  va_copy(Copy, Arguments);
  int Length = std::vsnprintf(Buffer, LongestText, Format, Copy);
  va_end(Copy);
  if (Length < 0 || size_t(Length) >= LongestText)
    leaveToMaster("prints more than 16 MiB at once");
  return {Buffer, size_t(Length)};
}

/// Whether the master must repeat the call, and not only write its text.
bool keepsCall(Address Stream, std::string_view Text) {
  Flushing How = hiddenState().flushingOf(Stream);
  return How == Flushing::ByCall || Text.size() > Effect::LongestText ||
         (How == Flushing::ByLine && !Text.ends_with('\n') &&
          Text.find('\n') != std::string_view::npos);
}

int emit(EffectKind Call, Address Stream, std::string_view Text) {
  logEffect({keepsCall(Stream, Text) ? Call : EffectKind::Text, Stream, Text.size()}, Text.begin());
  return int(Text.size());
}

int print(Address Stream, const char *Format, va_list Arguments) {
  std::string_view Text = format(Format, Arguments);
  if (!keepsCall(Stream, Text))
    return emit(EffectKind::Text, Stream, Text);

  // Off the task's stack, which a jump may abandon.
  static ArgumentSaver Saver;
  static Bytes Saved;
  Saver.Call.begin(Format);
  visitArguments(Format, Arguments, Saver);
  Saved.clear();
  Encoder{Saved}(Saver.Call);
  logEffect({EffectKind::Print, Stream, Saved.size()}, Saved.data());
  return int(Text.size());
}

int store(char *Target, size_t Capacity, std::string_view Text) {
  if (Capacity != 0)
    writeString(Target, Text.substr(0, Capacity - 1));
  return int(Text.size());
}

int storeWithin(char *Target, size_t Room, std::string_view Text) {
  requireRoom(Text.size() + 1, Room);
  return store(Target, Room, Text);
}

int storeInNewBlock(char **Block, std::string_view Text) {
  assign(Block, static_cast<char *>(specc_task_malloc(Text.size() + 1)));
  return store(*Block, SIZE_MAX, Text);
}

/// Under _FORTIFY_SOURCE, `%n` in a format that could be changed aborts the program.
const char *checked(const char *Format) {
  if (image().Constants.contains(addressOf(Format)))
    return Format;
  std::string_view Rest(Format, readString(Format));
  while (std::optional<Conversion> Part = nextConversion(Rest, false))
    if (Part->Letter == 'n')
      leaveToMaster("prints %n from a writable format");
  return Format;
}

Address standardOutput() { return standardStream(STDOUT_FILENO); }

} // namespace

SPECC_STAND_IN(Address, stream)(int Number) { return standardStream(Number); }

SPECC_FORMATTED(, printf, print(standardOutput(), Format, Arguments))
SPECC_FORMATTED(, fprintf, print(Stream, Format, Arguments), Address Stream)
SPECC_FORMATTED(, sprintf, store(Target, SIZE_MAX, format(Format, Arguments)), char *Target)
SPECC_FORMATTED(, snprintf, store(Target, Capacity, format(Format, Arguments)), char *Target,
                size_t Capacity)
SPECC_FORMATTED(, asprintf, storeInNewBlock(Block, format(Format, Arguments)), char **Block)

// The unnamed argument is the level of _FORTIFY_SOURCE.
SPECC_FORMATTED(checked_, printf, print(standardOutput(), checked(Format), Arguments), int)
SPECC_FORMATTED(checked_, fprintf, print(Stream, checked(Format), Arguments), Address Stream, int)
SPECC_FORMATTED(checked_, sprintf, storeWithin(Target, Room, format(checked(Format), Arguments)),
                char *Target, int, size_t Room)
SPECC_FORMATTED(checked_, snprintf,
                (requireRoom(Capacity, Room),
                 store(Target, Capacity, format(checked(Format), Arguments))),
                char *Target, size_t Capacity, int, size_t Room)
SPECC_FORMATTED(checked_, asprintf, storeInNewBlock(Block, format(checked(Format), Arguments)),
                char **Block, int)

SPECC_STAND_IN(int, fputc)(int Letter, Address Stream) {
  auto Byte = char(Letter);
  emit(EffectKind::Put, Stream, {&Byte, 1});
  return static_cast<unsigned char>(Byte);
}
SPECC_STAND_IN(int, putchar)(int Letter) { return specc_task_fputc(Letter, standardOutput()); }
SPECC_STAND_IN(int, fputs)(const char *Text, Address Stream) {
  emit(EffectKind::Write, Stream, {Text, readString(Text)});
  return 1; // As glibc's does.
}
SPECC_STAND_IN(int, puts)(const char *Text) {
  int Length = emit(EffectKind::Write, standardOutput(), {Text, readString(Text)});
  return Length + emit(EffectKind::Put, standardOutput(), "\n");
}
SPECC_STAND_IN(size_t, fwrite)(const char *Items, size_t Size, size_t Count, Address Stream) {
  if (Size * Count == 0)
    return 0;
  willRead(Items, Size * Count);
  emit(EffectKind::Write, Stream, {Items, Size * Count});
  return Count;
}
SPECC_STAND_IN(int, fflush)(Address Stream) {
  logEffect({EffectKind::Flush, Stream, 0});
  return 0;
}
SPECC_STAND_IN(ssize_t, write)(int Descriptor, const char *Data, size_t Size) {
  if (!isDescriptor(streamOf(Descriptor)))
    leaveToMaster("writes to an unusual descriptor");
  willRead(Data, Size);
  logEffect({EffectKind::Write, streamOf(Descriptor), Size}, Data);
  return ssize_t(Size);
}
