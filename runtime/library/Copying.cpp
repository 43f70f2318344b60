// What string.h and wchar.h have for copying and filling. A `checked_` form is also told how much
// room its target has, in characters.
#include "slave/Access.h"

#include <cstring>

using namespace specc;

namespace {

template <typename Char>
Char *copyArray(Char *Target, const Char *Source, size_t Count, size_t Room) {
  requireRoom(Count, Room);
  willRead(Source, Count * sizeof(Char));
  willWrite(Target, Count * sizeof(Char));
  std::memmove(Target, Source, Count * sizeof(Char));
  return Target;
}

template <typename Char> Char *fillArray(Char *Target, Char Value, size_t Count, size_t Room) {
  requireRoom(Count, Room);
  willWrite(Target, Count * sizeof(Char));
  std::fill_n(Target, Count, Value);
  return Target;
}

/// Returns the place of the terminator.
template <typename Char>
Char *copyString(Char *Target, const Char *Source, size_t Limit, size_t Room) {
  size_t Length = readString(Source, Limit);
  copyArray(Target, Source, Length, Room);
  return fillArray<Char>(Target + Length, 0, 1, Room - Length);
}

/// Returns where the padding begins.
template <typename Char>
Char *copyPadded(Char *Target, const Char *Source, size_t Count, size_t Room) {
  size_t Length = readString(Source, Count);
  copyArray(Target, Source, Length, Room);
  return fillArray<Char>(Target + Length, 0, Count - Length, Room - Length);
}

template <typename Char>
Char *appendString(Char *Target, const Char *Source, size_t Limit, size_t Room) {
  size_t Length = readString(Target, Room);
  copyString(Target + Length, Source, Limit, Room - Length);
  return Target;
}

} // namespace

/// Defines a function and its checked form. `Call` may use `Target` and `Room`.
// NOLINTBEGIN(bugprone-macro-parentheses): it takes a type.
#define SPECC_COPIER(Char, Name, Call, ...)                                                        \
  SPECC_STAND_IN(Char *, checked_##Name)(Char * Target, __VA_ARGS__, size_t Room) { return Call; } \
  SPECC_STAND_IN(Char *, Name)(Char * Target, __VA_ARGS__) {                                       \
    constexpr size_t Room = SIZE_MAX;                                                              \
    return Call;                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

SPECC_COPIER(char, memmove, copyArray(Target, Source, Count, Room), const char *Source,
             size_t Count)
SPECC_COPIER(char, memset, fillArray(Target, char(Value), Count, Room), int Value, size_t Count)
SPECC_COPIER(char, strcpy, (copyString(Target, Source, SIZE_MAX, Room), Target), const char *Source)
SPECC_COPIER(char, strncpy, (copyPadded(Target, Source, Count, Room), Target), const char *Source,
             size_t Count)
SPECC_COPIER(char, strcat, appendString(Target, Source, SIZE_MAX, Room), const char *Source)
SPECC_COPIER(char, strncat, appendString(Target, Source, Limit, Room), const char *Source,
             size_t Limit)
SPECC_COPIER(char, mempcpy, copyArray(Target, Source, Count, Room) + Count, const char *Source,
             size_t Count)
SPECC_COPIER(char, stpcpy, copyString(Target, Source, SIZE_MAX, Room), const char *Source)
SPECC_COPIER(char, stpncpy, copyPadded(Target, Source, Count, Room), const char *Source,
             size_t Count)
SPECC_COPIER(char, bzero, fillArray(Target, '\0', Count, Room), size_t Count)

SPECC_COPIER(wchar_t, wmemmove, copyArray(Target, Source, Count, Room), const wchar_t *Source,
             size_t Count)
SPECC_COPIER(wchar_t, wmemset, fillArray(Target, wchar_t(Value), Count, Room), int Value,
             size_t Count)
SPECC_COPIER(wchar_t, wcscpy, (copyString(Target, Source, SIZE_MAX, Room), Target),
             const wchar_t *Source)
SPECC_COPIER(wchar_t, wcsncpy, (copyPadded(Target, Source, Count, Room), Target),
             const wchar_t *Source, size_t Count)
SPECC_COPIER(wchar_t, wcscat, appendString(Target, Source, SIZE_MAX, Room), const wchar_t *Source)
SPECC_COPIER(wchar_t, wcsncat, appendString(Target, Source, Limit, Room), const wchar_t *Source,
             size_t Limit)

SPECC_STAND_IN(char *, memccpy)(char *Target, const char *Source, int Last, size_t Size) {
  size_t Before = readUntil(Source, Size, [&](char Byte) { return Byte == char(Last); });
  copyArray(Target, Source, std::min(Before + 1, Size), Size);
  return Before < Size ? Target + Before + 1 : nullptr;
}
