// Writing JSON in a process whose locale is the program's.
#ifndef SPECC_RUNTIME_TELEMETRY_JSON_H
#define SPECC_RUNTIME_TELEMETRY_JSON_H

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>

namespace specc {

template <typename Number> std::string jsonNumber(Number Value) {
  std::array<char, 32> Text{};
  if constexpr (std::is_floating_point_v<Number>)
    std::to_chars(Text.begin(), Text.end() - 1, Value, std::chars_format::general, 8);
  else
    std::to_chars(Text.begin(), Text.end() - 1, +Value);
  return Text.data();
}

inline std::string jsonString(std::string_view Text) {
  std::string Literal = "\"";
  for (char Letter : Text)
    Literal += Letter == '"' || Letter == '\\'
                   ? std::string{'\\', Letter}
                   : std::string(1, Letter >= 0 && Letter < ' ' ? ' ' : Letter);
  return Literal + '"';
}

/// An array or an object that is being written. Text that it is given must be JSON already.
class JsonList {
public:
  template <typename... Ts> JsonList &add(const Ts &...Values) {
    (((Text += Text.empty() ? "" : ",") += spell(Values)), ...);
    return *this;
  }
  template <typename T> JsonList &set(const std::string &Name, const T &Value) {
    return add('"' + Name + "\":" + spell(Value));
  }
  std::string array() const { return '[' + Text + ']'; }
  std::string object() const { return '{' + Text + '}'; }

private:
  template <typename T> static std::string spell(const T &Value) {
    if constexpr (std::is_same_v<T, bool>)
      return Value ? "true" : "false";
    else if constexpr (std::is_arithmetic_v<T>)
      return jsonNumber(Value);
    else
      return std::string(Value);
  }

  std::string Text;
};

} // namespace specc

#endif
