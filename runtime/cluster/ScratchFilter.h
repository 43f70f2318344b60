// Keeps scratch out of what remote slaves are told: lines that one task after another writes
// without reading them. No slave is likely to miss those, and the gate finds out if one does.
#ifndef SPECC_RUNTIME_CLUSTER_SCRATCHFILTER_H
#define SPECC_RUNTIME_CLUSTER_SCRATCHFILTER_H

#include "memory/Patch.h"

#include <span>
#include <unordered_set>
#include <vector>

namespace specc {

class ScratchFilter {
public:
  /// Fewer lines cost less than a conflict would.
  static constexpr size_t LeastLines = 256;

  /// The writes of a task that slaves should learn of.
  std::vector<Patch> pass(std::span<const Patch> Writes, std::span<const Patch> Reads) {
    if (Writes.size() < LeastLines)
      return {Writes.begin(), Writes.end()};
    std::unordered_set<Address> Read;
    for (const Patch &Each : Reads)
      Read.insert(Each.Line);
    std::vector<Patch> Passed;
    for (const Patch &Write : Writes)
      if (Read.contains(Write.Line) || Overwritten.insert(Write.Line).second)
        Passed.push_back(Write);
      else
        Withheld.insert(Write.Line);
    // What is written only once, as results are, must not pile up.
    if (Overwritten.size() > 4 * Writes.size())
      Overwritten = Withheld;
    return Passed;
  }

  /// After a conflict: the lines that have been kept back.
  std::vector<Patch> reveal() {
    std::vector<Patch> Lines;
    Lines.reserve(Withheld.size());
    for (Address Line : Withheld)
      Lines.push_back({Line});
    Withheld.clear();
    return Lines;
  }

private:
  /// Written by a recent task that had not read them.
  std::unordered_set<Address> Overwritten;
  std::unordered_set<Address> Withheld;
};

} // namespace specc

#endif
