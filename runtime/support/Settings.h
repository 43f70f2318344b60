// The SPECC_* environment variables.
#ifndef SPECC_RUNTIME_SUPPORT_SETTINGS_H
#define SPECC_RUNTIME_SUPPORT_SETTINGS_H

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

namespace specc {

enum class Policy : uint8_t { Auto, Always, Eager, NoSpeculation };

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

  /// Blocks go to slaves whether or not that pays.
  bool forced() const { return Mode == Policy::Always || Mode == Policy::Eager; }
};

/// The settings in a null-terminated environment, or what is wrong with them.
std::variant<Settings, std::string> parseSettings(char *const *Environment);

} // namespace specc

#endif
