// The lines that commits have changed, newest last. A remote slave gets each line
// once with its next task, however many tasks have written it meanwhile.
#ifndef SPECC_MASTER_JOURNAL_H
#define SPECC_MASTER_JOURNAL_H

#include "memory/Patch.h"

#include <list>
#include <unordered_map>
#include <vector>

namespace specc {

class Journal {
public:
  using Mark = uint64_t;

  void note(Address Line) {
    auto [Place, IsNew] = Places.try_emplace(Line);
    if (IsNew)
      Place->second = Entries.insert(Entries.end(), {Line});
    else
      Entries.splice(Entries.end(), Entries, Place->second);
    Place->second->When = ++Latest;
  }

  /// The present contents of the lines that changed after `Seen`, which moves up to now.
  std::vector<Patch> since(Mark &Seen) const {
    std::vector<Patch> Changed;
    for (auto Each = Entries.rbegin(); Each != Entries.rend() && Each->When > Seen; ++Each)
      Changed.push_back(Patch::of(Each->Line, pointerTo(Each->Line), LineSize));
    Seen = Latest;
    return Changed;
  }

  /// Forgets the lines that changed no later than that.
  void trim(Mark SeenByAll) {
    for (; !Entries.empty() && Entries.front().When <= SeenByAll; Entries.pop_front())
      Places.erase(Entries.front().Line);
  }

  Mark latest() const { return Latest; }
  size_t size() const { return Entries.size(); }

private:
  struct Entry {
    Address Line = 0;
    Mark When = 0;
  };

  std::list<Entry> Entries;
  std::unordered_map<Address, std::list<Entry>::iterator> Places;
  Mark Latest = 0;
};

} // namespace specc

#endif
