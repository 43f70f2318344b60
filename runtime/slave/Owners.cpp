#include "slave/Owners.h"

#include <algorithm>

namespace specc {

void Owners::remove(Extent Range) {
  for (auto Next = Held.upper_bound(Range.Begin);
       Next != Held.end() && Next->second.Range.Begin < Range.End;) {
    Holding &Old = Next->second;
    if (Old.Range.Begin < Range.Begin)
      Held.emplace_hint(Next, Range.Begin, Holding{{Old.Range.Begin, Range.Begin}, Old.Member});
    if (Old.Range.End > Range.End) {
      Old.Range.Begin = Range.End;
      return;
    }
    Next = Held.erase(Next);
  }
}

void Owners::assign(const Holding &New) {
  remove(New.Range);
  Holding Joined = New;
  if (auto Before = Held.find(New.Range.Begin);
      Before != Held.end() && Before->second.Member == New.Member)
    Joined.Range.Begin = Held.extract(Before).mapped().Range.Begin;
  if (auto After = Held.upper_bound(New.Range.End); After != Held.end() &&
                                                    After->second.Range.Begin == New.Range.End &&
                                                    After->second.Member == New.Member)
    After->second.Range.Begin = Joined.Range.Begin;
  else
    Held[New.Range.End] = Joined;
}

std::vector<Holding> Owners::within(Extent Range) const {
  std::vector<Holding> Found;
  for (auto Next = Held.upper_bound(Range.Begin);
       Next != Held.end() && Next->second.Range.Begin < Range.End; ++Next)
    Found.push_back({Next->second.Range.within(Range), Next->second.Member});
  return Found;
}

} // namespace specc
