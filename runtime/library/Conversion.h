// The `%` conversions of printf and scanf formats.
#ifndef SPECC_RUNTIME_LIBRARY_CONVERSION_H
#define SPECC_RUNTIME_LIBRARY_CONVERSION_H

#include <cstddef>
#include <optional>
#include <string_view>

namespace specc {

struct Conversion {
  /// Flags, width and precision, as written.
  std::string_view Options;
  /// Such as "hh" or "L".
  std::string_view Length;
  /// Zero if the format ends first.
  char Letter = '\0';

  bool isOneOf(std::string_view Letters) const {
    return Letters.find(Letter) != std::string_view::npos;
  }
  bool hasOption(char Option) const { return Options.find(Option) != std::string_view::npos; }
  bool isInteger() const { return isOneOf("diouxX"); }
  bool isFloating() const { return isOneOf("aAeEfFgG"); }
  bool isLongDouble() const { return Length == "L" || Length == "ll" || Length == "q"; }
  size_t integerSize() const;
};

/// Takes the next conversion off the format, passing over `%%`. With `Scanning`, a
/// `[` takes its set along.
std::optional<Conversion> nextConversion(std::string_view &Format, bool Scanning);

} // namespace specc

#endif
