// The lines that one task after another needs. The master's own writes are untracked, so each task
// gets these as they are between two of the master's iterations.
#ifndef SPECC_RUNTIME_POLICY_HOTLINES_H
#define SPECC_RUNTIME_POLICY_HOTLINES_H

#include "memory/Patch.h"

#include <span>
#include <utility>
#include <vector>

namespace specc {

class HotLines {
public:
  /// Of one call.
  static constexpr size_t MostAdded = 128;

  /// The oldest make room.
  void add(std::span<const Patch> Needed) {
    for (const Patch &Each : Needed.first(std::min(Needed.size(), MostAdded)))
      if (std::ranges::find(Lines, Each.Line) == Lines.end())
        Lines.push_back(Each.Line);
    Lines.erase(Lines.begin(), Lines.end() - long(std::min(Lines.size(), 2 * MostAdded)));
  }

  /// Adds the lines that the task before this one read too.
  void noteReads(std::span<const Patch> Reads) {
    std::vector<Address> Before = std::exchange(LastRead, {});
    for (const Patch &Each : Reads.first(std::min(Reads.size(), MostAdded))) {
      LastRead.push_back(Each.Line);
      if (Before.empty() || std::ranges::find(Before, Each.Line) != Before.end())
        add({&Each, 1});
    }
  }

  std::vector<Address> Lines;

private:
  std::vector<Address> LastRead;
};

} // namespace specc

#endif
