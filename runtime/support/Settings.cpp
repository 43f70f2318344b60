#include "support/Settings.h"

#include "platform/System.h"

#include <charconv>
#include <climits>
#include <string_view>
#include <unistd.h>

namespace specc {
namespace {

/// What a variable should have held, or null if its value was good.
using Expectation = const char *;

std::optional<uint64_t> parseNumber(std::string_view Text) {
  uint64_t Number = 0;
  auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Number);
  if (Error != std::errc() || End != Text.end())
    return std::nullopt;
  return Number;
}

std::string_view trim(std::string_view Text) {
  size_t First = Text.find_first_not_of(" \t\r");
  if (First == std::string_view::npos)
    return {};
  return Text.substr(First, Text.find_last_not_of(" \t\r") - First + 1);
}

/// The program may change its directory before the file is used.
std::string absolutePath(std::string_view Path) {
  char Folder[PATH_MAX];
  if (Path.starts_with('/') || !getcwd(Folder, sizeof Folder))
    return std::string(Path);
  return std::string(Folder) + '/' + std::string(Path);
}

Expectation parsePolicy(std::string_view Value, Policy &Mode) {
  if (Value == "auto")
    Mode = Policy::Auto;
  else if (Value == "always")
    Mode = Policy::Always;
  else if (Value == "eager")
    Mode = Policy::Eager;
  else if (Value == "no-speculation")
    Mode = Policy::NoSpeculation;
  else
    return "auto, always, eager or no-speculation";
  return nullptr;
}

Expectation parseVariable(std::string_view Name, std::string_view Value, Settings &Result) {
  if (Name == "SPECC_PREDICTORS")
    return parsePredictors(Value, Result.Enabled);
  if (Value.empty())
    return nullptr;
  if (Name == "SPECC_POLICY")
    return parsePolicy(Value, Result.Mode);
  if (Name == "SPECC_SLAVES" || Name == "SPECC_SUBMASTERS") {
    std::optional<uint64_t> Count = parseNumber(Value);
    if (!Count || *Count > Settings::MostSlaves)
      return "a number from 0 to 1024";
    if (Name == "SPECC_SLAVES")
      Result.Slaves = *Count;
    else
      Result.Submasters = *Count;
  } else if (Name == "SPECC_SHARED_MEMORY" || Name == "SPECC_PROGRESS") {
    if (Value != "0" && Value != "1")
      return "0 or 1";
    (Name == "SPECC_PROGRESS" ? Result.Progress : Result.SharedMemory) = Value == "1";
  } else if (Name == "SPECC_RANKS") {
    if (Value != "shared" && Value != "separate")
      return "shared or separate";
  } else if (Name == "SPECC_CHAOS") {
    Result.ChaosSeed = parseNumber(Value);
    if (!Result.ChaosSeed)
      return "a number, the seed";
  } else if (Name == "SPECC_HOSTFILE") {
    Result.HostFile = absolutePath(Value);
    if (access(Result.HostFile.c_str(), R_OK) != 0)
      return "a file that can be read";
  } else if (Name == "SPECC_TRACE") {
    Result.TraceFile = absolutePath(Value);
  } else if (Name == "SPECC_HINTS") {
    Result.HintsFile = Value;
  } else if (Name == "SPECC_STATS") {
    Result.StatisticsFile = absolutePath(Value);
  }
  return nullptr;
}

} // namespace

Expectation parsePredictors(std::string_view List, Predictors &Enabled) {
  Enabled = {false, false, false, false};
  while (!List.empty()) {
    size_t Comma = std::min(List.find(','), List.size());
    std::string_view Name = trim(List.substr(0, Comma));
    List.remove_prefix(std::min(Comma + 1, List.size()));
    if (Name == "last")
      Enabled.Last = true;
    else if (Name == "stride")
      Enabled.Stride = true;
    else if (Name == "context")
      Enabled.Context = true;
    else if (Name == "branch")
      Enabled.Branch = true;
    else if (Name != "none")
      return "a list of last, stride, context and branch, or none";
  }
  return nullptr;
}

std::string_view variableIn(char *const *Environment, std::string_view Name) {
  for (; *Environment; ++Environment)
    if (std::string_view Entry = *Environment;
        Entry.starts_with(Name) && Entry.substr(Name.size()).starts_with('='))
      return trim(Entry.substr(Name.size() + 1));
  return {};
}

std::variant<Settings, std::string> parseSettings(char *const *Environment) {
  Settings Result;
  Result.Slaves = usableCores();
  for (; *Environment; ++Environment) {
    std::string_view Entry = *Environment;
    size_t Equals = Entry.find('=');
    if (!Entry.starts_with("SPECC_") || Equals == std::string_view::npos)
      continue;
    if (Expectation Expected =
            parseVariable(Entry.substr(0, Equals), trim(Entry.substr(Equals + 1)), Result))
      return std::string(Entry) + ": expected " + Expected;
  }
  return Result;
}

} // namespace specc
