#include "Report/Events.h"

#include "Explain/SourceFiles.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <set>

namespace specc::trace {

static std::string nameOfLane(uint64_t Lane) {
  return Lane == 0 ? "master" : "slave " + std::to_string(Lane - 1);
}

std::string renderEvents(const Trace &Run) {
  using llvm::json::Object;
  llvm::json::Array Events;
  std::set<uint64_t> Lanes{0};
  for (const Span &Each : Run.Timeline) {
    // Events of one thread may not overlap, and merged spans of two kinds do.
    Lanes.insert(Each.Lane);
    Events.push_back(Object{{"ph", "X"},
                            {"pid", Each.Lane},
                            {"tid", Each.What == "committed" ? 0
                                    : Each.What == "waiting" ? 2
                                                             : 1},
                            {"name", Each.What + " " + shortLocation(Run.locationOf(Each))},
                            {"cat", Each.What},
                            {"ts", 1e6 * Each.Begin},
                            {"dur", 1e6 * (Each.End - Each.Begin)},
                            {"args", Object{{"count", Each.Count}}}});
  }
  for (uint64_t Lane : Lanes)
    Events.push_back(Object{{"ph", "M"},
                            {"pid", Lane},
                            {"name", "process_name"},
                            {"args", Object{{"name", nameOfLane(Lane)}}}});
  return llvm::formatv("{0}\n", llvm::json::Value(Object{{"traceEvents", std::move(Events)}}));
}

} // namespace specc::trace
