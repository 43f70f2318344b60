#include "library/Conversion.h"

namespace specc {
namespace {

std::string_view take(std::string_view &Text, size_t Count) {
  std::string_view Taken = Text.substr(0, Count);
  Text.remove_prefix(Taken.size());
  return Taken;
}

} // namespace

size_t Conversion::integerSize() const {
  if (Length.empty())
    return sizeof(int);
  return Length == "hh" ? 1 : Length == "h" ? sizeof(short) : sizeof(long);
}

std::optional<Conversion> nextConversion(std::string_view &Format, bool Scanning) {
  for (;;) {
    take(Format, Format.find('%'));
    if (take(Format, 1).empty())
      return std::nullopt;
    Conversion Found;
    Found.Options = take(Format, Format.find_first_not_of("0123456789#-+ '.*$I"));
    Found.Length = take(Format, Format.find_first_not_of("hlLqjzt"));
    if (!Format.empty())
      Found.Letter = take(Format, 1).front();
    if (Scanning && Found.Letter == '[') {
      // A bracket that comes first is a member of the set.
      take(Format, Format.find(']', Format.starts_with('^') ? 2 : 1));
      take(Format, 1);
    }
    if (Found.Letter != '%' || !Found.Options.empty())
      return Found;
  }
}

} // namespace specc
