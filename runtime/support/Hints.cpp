#include "support/Hints.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <utility>

namespace specc {
namespace {

constexpr std::string_view Blanks = " \t\r";

std::string_view takeUntil(std::string_view &Text, std::string_view Ends) {
  Text.remove_prefix(std::min(Text.find_first_not_of(Blanks), Text.size()));
  std::string_view Taken = Text.substr(0, Text.find_first_of(Ends));
  Text.remove_prefix(std::min(Taken.size() + 1, Text.size()));
  return Taken.substr(0, Taken.find_last_not_of(Blanks) + 1);
}

std::string keyOf(std::string_view Kind, std::string_view Location) {
  size_t Slash = Location.rfind('/');
  return std::string(Kind) + " " +
         std::string(Location.substr(Slash == std::string_view::npos ? 1 : Slash + 1));
}

bool parseSetting(std::string_view Name, std::string_view Value, Hint &Into) {
  constexpr std::array<std::string_view, 4> Placements{"auto", "slaves", "in-place", "sequential"};
  constexpr std::pair<std::string_view, double Hint::*> Numbers[] = {
      {"iteration-time", &Hint::IterationTime},
      {"task-time", &Hint::TaskTime},
      {"queue-depth", &Hint::QueueDepth},
      {"combine", &Hint::CombinedLines},
      {"priority", &Hint::Priority}};
  constexpr double Largest = 1e6;
  for (auto [Known, Field] : Numbers)
    if (Name == Known)
      return !Value.empty() &&
             std::from_chars(Value.begin(), Value.end(), Into.*Field).ptr == Value.end() &&
             Into.*Field >= 0 && Into.*Field <= Largest;
  if (const auto *Found = std::ranges::find(Placements, Value);
      Name == "run" && Found != Placements.end()) {
    Into.Run = Hint::Placement(Found - Placements.begin());
    return true;
  }
  if (Name == "predictors")
    return parsePredictors(Value, Into.Enabled.emplace()) == nullptr;
  return Value.empty() && (Name == "forecast" || Name == "tail") &&
         (Into.*(Name == "tail" ? &Hint::Tail : &Hint::Forecast) = true);
}

} // namespace

std::variant<Hints, std::string> Hints::parse(std::string_view Text) {
  Text.remove_prefix(Text.starts_with("\xef\xbb\xbf") ? 3 : 0);
  std::string_view LineEnd = Text.find('\n') == std::string_view::npos ? "\r" : "\n";
  if (std::string_view First = takeUntil(Text, LineEnd); First != Signature)
    return First.starts_with("specc hints ") ? "it is from a newer version of specc"
                                             : "it is not a hints file";
  Hints Result;
  for (unsigned Number = 2; !Text.empty(); ++Number) {
    std::string_view Line = takeUntil(Text, LineEnd);
    if (Line == "end")
      return Result;
    if (Line.empty() || Line.starts_with('#') || Text.empty())
      continue;
    std::string Where = "line " + std::to_string(Number) + ": ";
    std::string_view Kind = takeUntil(Line, Blanks);
    size_t Open = Line.find('"');
    size_t Close = Line.rfind('"');
    if ((Kind != "loop" && Kind != "branch" && Kind != "function") || Open == Close)
      return Where + "expected loop, branch or function, and a location in quotes";
    Hint &Added = Result.ByBlock[keyOf(Kind, Line.substr(Open, Close + 1 - Open))];
    for (Line.remove_prefix(Close + 1); !Line.empty();) {
      std::string_view Word = takeUntil(Line, Blanks);
      std::string_view Value = Word;
      if (std::string_view Name = takeUntil(Value, "="); !parseSetting(Name, Value, Added))
        return Where + "cannot understand '" + std::string(Word) + "'";
    }
  }
  return "it is cut short: the line 'end' is missing";
}

std::variant<Hints, std::string> Hints::load(const std::string &Path) {
  std::string Text(size_t(1) << 20, '\0');
  FILE *File = std::fopen(Path.c_str(), "re");
  if (!File)
    return std::strerror(errno);
  size_t Size = std::fread(Text.data(), 1, Text.size(), File);
  std::fclose(File);
  if (Size == Text.size())
    return "a hints file must be smaller than 1 MiB";
  return parse({Text.data(), Size});
}

const Hint &Hints::find(std::string_view Kind, std::string_view Location) const {
  static constexpr Hint None;
  auto Found = ByBlock.empty() ? ByBlock.end() : ByBlock.find(keyOf(Kind, Location));
  return Found == ByBlock.end() ? None : Found->second;
}

bool Hints::wantSlaves() const {
  return std::ranges::any_of(
      ByBlock, [](const auto &Each) { return Each.second.Run == Hint::Placement::Slaves; });
}

} // namespace specc
