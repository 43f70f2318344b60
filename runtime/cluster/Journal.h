// What commits have changed, for remote slaves to learn with their next task.
//
// A slave that is a little behind gets each changed line once. One that is far behind, as all are
// in a large cluster, only learns which blocks to fetch again if it needs them. So the master's
// work for one task does not grow with the number of slaves.
#ifndef SPECC_RUNTIME_CLUSTER_JOURNAL_H
#define SPECC_RUNTIME_CLUSTER_JOURNAL_H

#include "cluster/Pages.h"
#include "engine/Protocol.h"
#include "policy/TaskSizer.h"

#include <list>
#include <unordered_map>
#include <utility>

namespace specc {

class Journal {
public:
  using Mark = uint64_t;

  void note(std::span<const Patch> Writes) {
    LargestCommit = std::max(LargestCommit, Writes.size());
    for (const Patch &Write : Writes) {
      Lines.note(Write.Line, ++Latest);
      Blocks.note(alignDown(Write.Line, FetchBlock), Latest);
      if (Lines.Entries.size() > MostLines)
        Forgotten = Lines.forgetOldest();
    }
  }

  /// What changed after `Seen`, which moves up to now. `Combined`: at most this many lines, if not
  /// 0. Memory outside `Areas` has been given back to the system meanwhile.
  Changes since(Mark &Seen, size_t Combined, const ExtentSet &Areas) const {
    Mark From = std::exchange(Seen, Latest);
    size_t Limit = Combined != 0 ? Combined : combinedLines(LargestCommit);
    std::vector<Address> Changed = Lines.since(From, Limit + 1);
    if (From < Forgotten || Changed.size() > Limit)
      return {{}, blocksSince(From)};
    Changes Result;
    for (Address Line : Changed)
      if (Areas.contains(Line, LineSize))
        Result.Lines.push_back(Patch::of(Line, pointerTo(Line), LineSize));
    return Result;
  }

  std::vector<Address> blocksSince(Mark Seen) const { return Blocks.since(Seen, SIZE_MAX); }
  Mark latest() const { return Latest; }
  void clear() { *this = {}; }

private:
  static constexpr size_t MostLines = 16 * MiB / sizeof(Patch);

  /// Addresses, each once, the most recently changed last.
  struct Recency {
    using Entry = std::pair<Address, Mark>;
    std::list<Entry> Entries;
    std::unordered_map<Address, std::list<Entry>::iterator> Places;

    void note(Address Where, Mark When) {
      auto [Place, IsNew] = Places.try_emplace(Where);
      if (IsNew)
        Place->second = Entries.emplace(Entries.end());
      else
        Entries.splice(Entries.end(), Entries, Place->second);
      *Place->second = {Where, When};
    }

    std::vector<Address> since(Mark Seen, size_t Most) const {
      std::vector<Address> Found;
      for (auto Each = Entries.rbegin();
           Each != Entries.rend() && Each->second > Seen && Found.size() < Most; ++Each)
        Found.push_back(Each->first);
      return Found;
    }

    Mark forgetOldest() {
      auto [Where, When] = Entries.front();
      Places.erase(Where);
      Entries.pop_front();
      return When;
    }
  };

  Recency Lines;
  Recency Blocks;
  Mark Latest = 0;
  Mark Forgotten = 0;
  size_t LargestCommit = 0;
};

} // namespace specc

#endif
