// string.h, and the parsing of numbers.
#include "slave/Access.h"

#include <cctype>
#include <cstdlib>
#include <cstring>
#include <langinfo.h>

using namespace specc;

namespace {

size_t readSpan(const char *Text, const char *Set, bool Members) {
  readString(Set);
  return readUntil(Text, SIZE_MAX, [&](char Letter) {
    return Letter == '\0' || (std::strchr(Set, Letter) != nullptr) != Members;
  });
}

/// No further than a number could reach, since the text may be a whole file.
void readNumber(const char *Text) {
  const char *Point = nl_langinfo(RADIXCHAR);
  bool Begun = false;
  readUntil(Text, SIZE_MAX, [&](unsigned char Letter) {
    Begun |= std::isspace(Letter) == 0;
    return Letter == '\0' || (Begun && std::isalnum(Letter) == 0 && !std::strchr("+-_()", Letter) &&
                              !std::strchr(Point, Letter));
  });
}

template <typename Parser, typename... Base>
auto parse(Parser Parse, const char *Text, char **End, Base... Radix) {
  readNumber(Text);
  char *Stop = nullptr;
  auto Value = Parse(Text, &Stop, Radix...);
  if (End && Stop)
    assign(End, Stop);
  return Value;
}

template <typename Comparison, typename... Limit>
int compare(Comparison Compare, const char *Left, const char *Right, Limit... Size) {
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
  const char *Found = Text + readSpan(Text, Set, false);
  return *Found != '\0' ? Found : nullptr;
}
SPECC_STAND_IN(const char *, strchr)(const char *Text, int Wanted) {
  auto Stops = [&](char Letter) { return Letter == '\0' || Letter == char(Wanted); };
  const char *Found = Text + readUntil(Text, SIZE_MAX, Stops);
  return *Found == char(Wanted) ? Found : nullptr;
}
SPECC_STAND_IN(const char *, memchr)(const char *Data, int Wanted, size_t Size) {
  size_t Before = readUntil(Data, Size, [&](char Byte) { return Byte == char(Wanted); });
  return Before < Size ? Data + Before : nullptr;
}
SPECC_STAND_IN(const char *, strrchr)(const char *Text, int Wanted) {
  readString(Text);
  return std::strrchr(Text, Wanted);
}
SPECC_STAND_IN(const char *, strstr)(const char *Text, const char *Wanted) {
  readString(Text);
  readString(Wanted);
  return std::strstr(Text, Wanted);
}

SPECC_STAND_IN(char *, stpcpy)(char *Target, const char *Source) {
  return writeString(Target, {Source, readString(Source)});
}
SPECC_STAND_IN(char *, strcpy)(char *Target, const char *Source) {
  specc_task_stpcpy(Target, Source);
  return Target;
}
SPECC_STAND_IN(char *, strncpy)(char *Target, const char *Source, size_t Size) {
  readString(Source, Size);
  willWrite(Target, Size);
  return std::strncpy(Target, Source, Size);
}
SPECC_STAND_IN(char *, strncat)(char *Target, const char *Source, size_t Limit) {
  writeString(Target + readString(Target), {Source, readString(Source, Limit)});
  return Target;
}
SPECC_STAND_IN(char *, strcat)(char *Target, const char *Source) {
  return specc_task_strncat(Target, Source, SIZE_MAX);
}
SPECC_STAND_IN(void *, memmove)(void *Target, const void *Source, size_t Size) {
  willRead(Source, Size);
  willWrite(Target, Size);
  return std::memmove(Target, Source, Size);
}
SPECC_STAND_IN(void *, memcpy)(void *Target, const void *Source, size_t Size) {
  return specc_task_memmove(Target, Source, Size);
}
SPECC_STAND_IN(void *, memset)(void *Target, int Byte, size_t Size) {
  willWrite(Target, Size);
  return std::memset(Target, Byte, Size);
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
