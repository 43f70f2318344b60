// The hints file: settings for single blocks, chosen from an earlier run. They only change which
// tasks are tried first, so wrong ones cost only time. docs/formats.md has the syntax.
#ifndef SPECC_RUNTIME_SUPPORT_HINTS_H
#define SPECC_RUNTIME_SUPPORT_HINTS_H

#include "platform/System.h"
#include "support/Settings.h"

#include <map>

namespace specc {

struct Hint {
  enum class Placement : uint8_t { Auto, Slaves, InPlace, Sequential };

  Placement Run = Placement::Auto;
  /// Each is 0 where the runtime chooses.
  Seconds IterationTime = 0;
  Seconds TaskTime = 0;
  double QueueDepth = 0;
  double CombinedLines = 0;
  double Priority = 0;
  bool Forecast = false;
  bool Tail = false;
  std::optional<Predictors> Enabled;
};

class Hints {
public:
  static constexpr std::string_view Signature = "specc hints 1";

  /// The hints in the text, or what is wrong with it.
  static std::variant<Hints, std::string> parse(std::string_view Text);
  static std::variant<Hints, std::string> load(const std::string &Path);

  /// `Location` is a JSON string, as in the program's tables. Folders do not count.
  const Hint &find(std::string_view Kind, std::string_view Location) const;
  bool wantSlaves() const;

private:
  std::map<std::string, Hint> ByBlock;
};

} // namespace specc

#endif
