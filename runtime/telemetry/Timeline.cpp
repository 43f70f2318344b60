#include "telemetry/Timeline.h"

#include "telemetry/Json.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace specc {
namespace {

constexpr std::array Names{"committed", "squashed",      "overflow",        "in place",
                           "waiting",   "data movement", "synchronization", "imbalance"};

} // namespace

void Timeline::place(std::vector<Span> &Lane, const Span &Added) {
  for (Span &Earlier : std::views::reverse(Lane)) {
    if (Added.End - Earlier.Begin >= Resolution)
      break;
    if (Earlier.What != Added.What || Earlier.Block != Added.Block || Earlier.Stage != Added.Stage)
      continue;
    Earlier.Begin = std::min(Earlier.Begin, Added.Begin);
    Earlier.End = std::max(Earlier.End, Added.End);
    Earlier.Busy += Added.Busy;
    Earlier.Count += Added.Count;
    return;
  }
  Lane.push_back(Added);
  ++Size;
}

void Timeline::note(unsigned Lane, const Span &Added) {
  if (!Enabled)
    return;
  spend(Added.What, Added.Busy);
  Lanes.resize(std::max<size_t>(Lanes.size(), Lane + 1));
  place(Lanes[Lane], Added);
  if (Size <= MostSpans)
    return;
  Resolution = std::max(2 * Resolution, 1e-3);
  Size = 0;
  for (std::vector<Span> &Each : Lanes)
    for (const Span &Old : std::exchange(Each, {}))
      place(Each, Old);
  // Each lane needs a span for each kind that it has.
  MostSpans = std::max(MostSpans, 16 * Lanes.size());
}

std::string Timeline::spansAsJson(Seconds Origin) const {
  JsonList All;
  for (size_t Lane = 0; Lane < Lanes.size(); ++Lane)
    for (const Span &Each : Lanes[Lane])
      All.add("\n" + JsonList()
                         .add(Lane, '"' + std::string(Names.at(size_t(Each.What))) + '"',
                              Each.Block, Each.Stage, Each.Begin - Origin, Each.End - Origin,
                              Each.Busy, Each.Count)
                         .array());
  return All.array();
}

std::string Timeline::totalsAsJson() const {
  JsonList All;
  for (size_t Kind = 0; Kind < Totals.size(); ++Kind)
    All.set(Names.at(Kind), Totals[Kind]);
  return All.object();
}

} // namespace specc
