#include "scheduling/Strategy.h"

#include <algorithm>

namespace specc {

bool Strategy::noteConflict(const specc_block &Loop, std::span<const Patch> Stale) {
  constexpr size_t MostWordsAtOnce = 8;
  constexpr unsigned MostUselessForecasts = 2;
  constexpr unsigned ForecastsOnTrial = 4;
  bool Repeats = Recent != 0;
  Recent = Recent << 1 | 1;
  ++ConflictsInARow;
  Suspect = Stale.front().Line + __builtin_ctzll(Stale.front().Mask);

  bool TriesForecast = Loop.forecast && !Forecasts && UselessForecasts < MostUselessForecasts;
  if (TriesForecast || (Loop.tail && !Splits && Repeats)) {
    (TriesForecast ? Forecasts : Splits) = true;
    if (TriesForecast) {
      OnTrialFor.assign(Stale.begin(), Stale.end());
      TrialsLeft = ForecastsOnTrial;
    }
    Values.words().clear();
    Recent = TriesForecast ? 0 : Recent;
    ConflictsInARow = 0;
    return true;
  }

  Sizer.noteConflict();
  size_t Added = 0;
  for (const Patch &Line : Stale)
    for (size_t At = 0; At < LineSize && Added < MostWordsAtOnce; At += sizeof(uint32_t))
      if ((Line.Mask & maskOf(At, sizeof(uint32_t))) != 0)
        Added += Values.watch(Line.Line + At) ? 1 : 0;
  return false;
}

void Strategy::noteCommit(bool Speculative) {
  if (!Speculative)
    return;
  Recent <<= 1;
  ConflictsInARow = 0;
}

void Strategy::noteForecast(std::span<const Patch> Written) {
  if (TrialsLeft == 0)
    return;
  bool Covers = std::ranges::any_of(OnTrialFor, [&](const Patch &Stale) {
    return std::ranges::any_of(Written, [&](const Patch &Write) {
      return Write.Line == Stale.Line && (Write.Mask & Stale.Mask) != 0;
    });
  });
  if (Covers) {
    TrialsLeft = 0;
  } else if (--TrialsLeft == 0) {
    Forecasts = false;
    ++UselessForecasts;
  }
}

} // namespace specc
