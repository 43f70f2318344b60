// None of these has a state that the plan could give to a tail, as `rand` and the input streams
// have. The plan does not know that the library uses it. The gate checks the order of output.
#include "foreign/Natives.h"

#include "foreign/MathNames.h"
#include "slave/Access.h"

#include <algorithm>
#include <cstring>
#include <ranges>

// Their types do not matter here.
// clang-format off
#define SPECC_SAME_NAME(X)                                                                         \
  X(calloc) X(realloc) X(reallocarray) X(aligned_alloc) X(posix_memalign) X(free) X(strdup)        \
  X(strndup) X(memmove) X(mempcpy) X(memset) X(memchr) X(memrchr) X(memmem) X(strlen) X(strnlen)   \
  X(strcmp) X(strncmp) X(strcasecmp) X(strncasecmp) X(strchr) X(strrchr) X(strstr) X(strspn)       \
  X(strcspn) X(strpbrk) X(strcpy) X(stpcpy) X(strncpy) X(strcat) X(strncat) X(strtol) X(strtoul)   \
  X(strtod) X(strtof) X(atoi) X(getenv) X(frexp) X(frexpf) X(modf) X(modff) X(sincos) X(sincosf)   \
  X(sprintf) X(snprintf) X(vsprintf) X(vsnprintf) X(printf) X(fprintf) X(vfprintf) X(puts)         \
  X(fputs) X(fwrite) X(putchar) X(fputc) X(fflush)
#define SPECC_CHECKED(X)                                                                           \
  X(memmove) X(memset) X(strcpy) X(strncpy) X(strcat) X(sprintf) X(snprintf) X(vsprintf)           \
  X(vsnprintf) X(printf) X(fprintf) X(vfprintf)
// clang-format on

#define SPECC_DECLARE(Name) SPECC_STAND_IN(void, Name)();
#define SPECC_DECLARE_CHECKED(Name) SPECC_DECLARE(checked_##Name)
SPECC_SAME_NAME(SPECC_DECLARE)
SPECC_CHECKED(SPECC_DECLARE_CHECKED)
SPECC_STAND_IN(void *, malloc)(size_t Size);

namespace specc {
namespace {

/// A new block holds nothing, so it may as well count as written. That spares the library's own
/// first writes their requests.
void *allocateWritten(size_t Size) {
  void *Block = specc_task_malloc(Size);
  willWrite(Block, std::min(Size, MiB));
  return Block;
}

int compareBytes(const void *Left, const void *Right, size_t Size) {
  willRead(Left, Size);
  willRead(Right, Size);
  return std::memcmp(Left, Right, Size);
}

bool isListed(std::string_view Names, std::string_view Name) {
  return std::ranges::any_of(std::views::split(Names, ' '),
                             [&](auto Word) { return std::ranges::equal(Word, Name); });
}

bool onlyComputes(std::string_view Name) {
  return isListed("abs labs toupper tolower finite isnan isinf __finite __isnan __isinf", Name) ||
         isListed(SPECC_MATH_NAMES, Name) ||
         ((Name.ends_with('f') || Name.ends_with('l')) &&
          isListed(SPECC_MATH_NAMES, Name.substr(0, Name.size() - 1)));
}

} // namespace

Address nativeFor(std::string_view Name, Address Real) {
#define SPECC_ROW(Name) {#Name, specc_task_##Name},
#define SPECC_CHECKED_ROW(Name) {"__" #Name "_chk", specc_task_checked_##Name},
  static constexpr std::pair<std::string_view, void (*)()> StandIns[] = {
      {"memcpy", specc_task_memmove},
      {"__memcpy_chk", specc_task_checked_memmove},
      {"putc", specc_task_fputc},
      SPECC_SAME_NAME(SPECC_ROW) SPECC_CHECKED(SPECC_CHECKED_ROW)};
  for (auto [Known, StandIn] : StandIns)
    if (Known == Name)
      return Address(StandIn);
  if (Name == "malloc")
    return Address(allocateWritten);
  if (Name == "memcmp" || Name == "bcmp")
    return Address(compareBytes);
  return onlyComputes(Name) ? Real : 0;
}

} // namespace specc
