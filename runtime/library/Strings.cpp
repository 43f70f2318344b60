// What string.h and wchar.h have for looking at text, and the parsing of numbers.
#include "slave/Access.h"

#include <cctype>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <langinfo.h>

using namespace specc;

namespace {

template <typename Char> size_t readSpan(const Char *Text, const Char *Set, bool Members) {
  std::basic_string_view<Char> Letters(Set, readString(Set));
  return readUntil(Text, SIZE_MAX, [&](Char Letter) {
    return Letter == 0 || (Letters.find(Letter) != Letters.npos) != Members;
  });
}

/// The first such character, or else the terminator.
template <typename Char> const Char *findOrEnd(const Char *Text, Char Wanted) {
  return Text +
         readUntil(Text, SIZE_MAX, [&](Char Letter) { return Letter == 0 || Letter == Wanted; });
}

template <typename Char> const Char *findInString(const Char *Text, Char Wanted) {
  const Char *Found = findOrEnd(Text, Wanted);
  return *Found == Wanted ? Found : nullptr;
}

template <typename Char> const Char *findInArray(const Char *Data, Char Wanted, size_t Count) {
  size_t Before = readUntil(Data, Count, [&](Char Each) { return Each == Wanted; });
  return Before < Count ? Data + Before : nullptr;
}

template <typename Char> const Char *findAnyOf(const Char *Text, const Char *Set) {
  const Char *Found = Text + readSpan(Text, Set, false);
  return *Found != 0 ? Found : nullptr;
}

/// Returns the string, once it has been read.
template <typename Char> const Char *whole(const Char *Text) {
  readString(Text);
  return Text;
}

/// Ends the token at `Text`. Returns what follows its delimiter, or null if it has none.
char *cutToken(char *Text, const char *Delimiters) {
  char *End = Text + readSpan<char>(Text, Delimiters, false);
  if (*End == '\0')
    return nullptr;
  assign(End, '\0');
  return End + 1;
}

/// No further than a number could reach, since the text may be a whole file.
size_t readNumber(const char *Text) {
  const char *Point = nl_langinfo(RADIXCHAR);
  bool Begun = false;
  return readUntil(Text, SIZE_MAX, [&](unsigned char Letter) {
    Begun |= std::isspace(Letter) == 0;
    return Letter == '\0' || (Begun && std::isalnum(Letter) == 0 && !std::strchr("+-_()", Letter) &&
                              !std::strchr(Point, Letter));
  });
}

template <typename Parser, typename... Base>
auto parse(Parser Parse, const char *Text, char **End, Base... Radix) {
  size_t Length = readNumber(Text);
  if (((Radix == 0 || Radix == 2) || ...))
    refuseBinaryPrefix({Text, Length});
  char *Stop = nullptr;
  auto Value = Parse(Text, &Stop, Radix...);
  if (End && Stop)
    assign(End, Stop);
  return Value;
}

template <typename Comparison, typename Char, typename... Limit>
int compare(Comparison Compare, const Char *Left, const Char *Right, Limit... Size) {
  readString(Left, Size...);
  readString(Right, Size...);
  return Compare(Left, Right, Size...);
}

} // namespace

SPECC_STAND_IN(size_t, strlen)(const char *Text) { return readString(Text); }
SPECC_STAND_IN(size_t, strnlen)(const char *Text, size_t Limit) { return readString(Text, Limit); }

SPECC_STAND_IN(int, strcmp)(const char *Left, const char *Right) {
  return compare(strcmp, Left, Right);
}
SPECC_STAND_IN(int, strcasecmp)(const char *Left, const char *Right) {
  return compare(strcasecmp, Left, Right);
}
SPECC_STAND_IN(int, strcoll)(const char *Left, const char *Right) {
  return compare(strcoll, Left, Right);
}
SPECC_STAND_IN(int, strncmp)(const char *Left, const char *Right, size_t Limit) {
  return compare(strncmp, Left, Right, Limit);
}
SPECC_STAND_IN(int, strncasecmp)(const char *Left, const char *Right, size_t Limit) {
  return compare(strncasecmp, Left, Right, Limit);
}

SPECC_STAND_IN(size_t, strspn)(const char *Text, const char *Set) {
  return readSpan(Text, Set, true);
}
SPECC_STAND_IN(size_t, strcspn)(const char *Text, const char *Set) {
  return readSpan(Text, Set, false);
}
SPECC_STAND_IN(const char *, strpbrk)(const char *Text, const char *Set) {
  return findAnyOf(Text, Set);
}
SPECC_STAND_IN(const char *, strchr)(const char *Text, int Wanted) {
  return findInString(Text, char(Wanted));
}
SPECC_STAND_IN(const char *, strchrnul)(const char *Text, int Wanted) {
  return findOrEnd(Text, char(Wanted));
}
SPECC_STAND_IN(const char *, memchr)(const char *Data, int Wanted, size_t Size) {
  return findInArray(Data, char(Wanted), Size);
}
SPECC_STAND_IN(const void *, memrchr)(const void *Data, int Wanted, size_t Size) {
  willRead(Data, Size);
  return memrchr(Data, Wanted, Size);
}
SPECC_STAND_IN(const char *, strrchr)(const char *Text, int Wanted) {
  return std::strrchr(whole(Text), Wanted);
}
SPECC_STAND_IN(const char *, strstr)(const char *Text, const char *Wanted) {
  return std::strstr(whole(Text), whole(Wanted));
}
SPECC_STAND_IN(const char *, strcasestr)(const char *Text, const char *Wanted) {
  return strcasestr(whole(Text), whole(Wanted));
}
SPECC_STAND_IN(const void *, memmem)(const void *Data, size_t Size, const void *Wanted,
                                     size_t Length) {
  willRead(Data, Size);
  willRead(Wanted, Length);
  return memmem(Data, Size, Wanted, Length);
}

SPECC_STAND_IN(char *, strtok_r)(char *Text, const char *Delimiters, char **Place) {
  if (!Text) {
    willRead(static_cast<void *>(Place), sizeof *Place);
    Text = *Place;
  }
  Text += readSpan<char>(Text, Delimiters, true);
  char *Rest = cutToken(Text, Delimiters);
  assign(Place, Rest ? Rest : Text + readString(Text));
  return *Text != '\0' ? Text : nullptr;
}
SPECC_STAND_IN(char *, strtok)(char *Text, const char *Delimiters) {
  if (!hiddenState().HasToken)
    leaveToMaster("calls strtok");
  return specc_task_strtok_r(Text, Delimiters, &hiddenState().Token);
}
SPECC_STAND_IN(char *, strsep)(char **Place, const char *Delimiters) {
  willRead(static_cast<void *>(Place), sizeof *Place);
  char *Text = *Place;
  if (Text)
    assign(Place, cutToken(Text, Delimiters));
  return Text;
}

SPECC_STAND_IN(size_t, wcslen)(const wchar_t *Text) { return readString(Text); }
SPECC_STAND_IN(size_t, wcsnlen)(const wchar_t *Text, size_t Limit) {
  return readString(Text, Limit);
}
SPECC_STAND_IN(int, wcscmp)(const wchar_t *Left, const wchar_t *Right) {
  return compare(wcscmp, Left, Right);
}
SPECC_STAND_IN(int, wcsncmp)(const wchar_t *Left, const wchar_t *Right, size_t Limit) {
  return compare(wcsncmp, Left, Right, Limit);
}
SPECC_STAND_IN(int, wmemcmp)(const wchar_t *Left, const wchar_t *Right, size_t Count) {
  willRead(Left, Count * sizeof *Left);
  willRead(Right, Count * sizeof *Right);
  return std::wmemcmp(Left, Right, Count);
}
SPECC_STAND_IN(size_t, wcsspn)(const wchar_t *Text, const wchar_t *Set) {
  return readSpan(Text, Set, true);
}
SPECC_STAND_IN(size_t, wcscspn)(const wchar_t *Text, const wchar_t *Set) {
  return readSpan(Text, Set, false);
}
SPECC_STAND_IN(const wchar_t *, wcspbrk)(const wchar_t *Text, const wchar_t *Set) {
  return findAnyOf(Text, Set);
}
SPECC_STAND_IN(const wchar_t *, wcschr)(const wchar_t *Text, wchar_t Wanted) {
  return findInString(Text, Wanted);
}
SPECC_STAND_IN(const wchar_t *, wmemchr)(const wchar_t *Data, wchar_t Wanted, size_t Count) {
  return findInArray(Data, Wanted, Count);
}
SPECC_STAND_IN(const wchar_t *, wcsrchr)(const wchar_t *Text, wchar_t Wanted) {
  return std::wcsrchr(whole(Text), Wanted);
}
SPECC_STAND_IN(const wchar_t *, wcsstr)(const wchar_t *Text, const wchar_t *Wanted) {
  return std::wcsstr(whole(Text), whole(Wanted));
}

SPECC_STAND_IN(long, strtol)(const char *Text, char **End, int Base) {
  return parse(strtol, Text, End, Base);
}
SPECC_STAND_IN(unsigned long, strtoul)(const char *Text, char **End, int Base) {
  return parse(strtoul, Text, End, Base);
}
SPECC_STAND_IN(float, strtof)(const char *Text, char **End) { return parse(strtof, Text, End); }
SPECC_STAND_IN(double, strtod)(const char *Text, char **End) { return parse(strtod, Text, End); }
SPECC_STAND_IN(long double, strtold)(const char *Text, char **End) {
  return parse(strtold, Text, End);
}
SPECC_STAND_IN(long, atol)(const char *Text) { return parse(strtol, Text, nullptr, 10); }
SPECC_STAND_IN(int, atoi)(const char *Text) { return int(specc_task_atol(Text)); }
SPECC_STAND_IN(double, atof)(const char *Text) { return parse(strtod, Text, nullptr); }
