#include "slave/Forecaster.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace specc {
namespace {

/// A large forecast is mostly scratch. The next task is likely to need only what
/// this one read itself, and what it wrote last.
std::vector<Patch> likelyInputs(TaskResult &Forecast) {
  constexpr size_t SmallForecast = 256;
  constexpr size_t LastLines = 16;
  std::vector<Patch> &Writes = Forecast.Writes;
  if (Writes.size() > SmallForecast) {
    std::unordered_set<Address> Read;
    for (const Patch &Each : Forecast.Reads)
      Read.insert(Each.Line);
    for (const Sum &Each : Forecast.Sums)
      Read.insert(alignDown(Each.Where, LineSize));
    auto Last = Writes.end() - LastLines;
    Writes.erase(std::remove_if(Writes.begin(), Last,
                                [&](const Patch &Each) { return !Read.contains(Each.Line); }),
                 Last);
  }
  return std::move(Writes);
}

} // namespace

void Forecaster::extend(Forecast &Made, TaskRequest &Request, const Runner &Run) {
  auto Sample = [&](uint64_t Count, std::vector<Address> Watched) {
    auto Asked = std::tuple(Request.Count, Request.Singles, std::move(Request.Watched));
    std::tie(Request.Count, Request.Singles, Request.Watched) =
        std::tuple(Count, Count, std::move(Watched));
    std::optional<TaskResult> Ran = Run(Request.Forecast);
    std::tie(Request.Count, Request.Singles, Request.Watched) = std::move(Asked);
    bool IsWhole = Ran && Ran->How == Outcome::Done && Ran->Exit == SPECC_UNFINISHED;
    return IsWhole ? std::move(Ran) : std::nullopt;
  };
  std::optional<std::vector<Patch>> Writes =
      Request.MayLeap ? Leapers[Request.Forecast].leap(Request, Sample) : std::nullopt;
  Made.Leapt = Writes.has_value();
  if (std::optional<TaskResult> Ran = Writes ? std::nullopt : Run(Request.Forecast)) {
    Made.Duration += Ran->Duration;
    if (Ran->How == Outcome::Done)
      Writes = likelyInputs(*Ran);
  }
  Made.IsWhole = Writes.has_value();
  if (Writes)
    std::ranges::copy(*Writes, std::back_inserter(Made.Writes));
}

Forecast Forecaster::prepare(TaskRequest &Request, const Runner &Run) {
  auto AddInputs = [&](std::span<const Patch> Later) {
    Request.Inputs.insert(Request.Inputs.end(), Later.begin(), Later.end());
  };
  Request.Inputs.insert(Request.Inputs.begin(), Request.Current.begin(), Request.Current.end());
  Forecast Made;
  if (Request.Forecast && Request.Gap != 0) {
    AddInputs(Request.GapCounters);
    uint64_t Count = std::exchange(Request.Count, Request.Gap);
    uint64_t Singles = std::exchange(Request.Singles, 0);
    extend(Made, Request, Run);
    std::tie(Request.Count, Request.Singles) = std::pair(Count, Singles);
    AddInputs(Made.Writes);
  }
  AddInputs(Request.Counters);
  if (Request.Forecast)
    extend(Made, Request, Run);
  return Made;
}

} // namespace specc
