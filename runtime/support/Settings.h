// The SPECC_* environment variables.
#ifndef SPECC_RUNTIME_SUPPORT_SETTINGS_H
#define SPECC_RUNTIME_SUPPORT_SETTINGS_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace specc {

enum class Policy : uint8_t { Auto, Always, Eager, NoSpeculation };

enum class Predictor : uint8_t { Last, Stride, Context, Branch, Forecast };
constexpr std::array PredictorNames{"last", "stride", "context", "branch", "forecast"};

struct Predictors {
  bool Last = true;
  bool Stride = true;
  bool Context = true;
  bool Branch = true;
};

struct Settings {
  static constexpr unsigned MostSlaves = 1024;

  unsigned Slaves = 0;
  /// Nothing: the runtime chooses.
  std::optional<unsigned> Submasters;
  Policy Mode = Policy::Auto;
  Predictors Enabled;
  bool SharedMemory = true;
  std::optional<uint64_t> ChaosSeed;
  std::string HostFile;
  std::string StatisticsFile;
  std::string TraceFile;
  std::string HintsFile;
  bool Progress = false;

  /// Tasks then note where they touch memory.
  bool wantsCauses() const { return !StatisticsFile.empty() || !TraceFile.empty(); }

  /// Blocks go to slaves whether or not that pays.
  bool forced() const { return Mode == Policy::Always || Mode == Policy::Eager; }
};

/// Returns what the list should have been, or null.
const char *parsePredictors(std::string_view List, Predictors &Enabled);

/// Its value without blanks around it, or nothing if it is not set. Allocates nothing.
std::string_view variableIn(char *const *Environment, std::string_view Name);

/// The settings in a null-terminated environment, or what is wrong with them.
std::variant<Settings, std::string> parseSettings(char *const *Environment);

} // namespace specc

#endif
