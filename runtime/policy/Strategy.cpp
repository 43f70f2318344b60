#include "policy/Strategy.h"

#include <algorithm>

namespace specc {
namespace {

bool overlap(std::span<const Patch> Left, std::span<const Patch> Right) {
  return std::ranges::any_of(Left, [&](const Patch &One) {
    return std::ranges::any_of(Right, [&](const Patch &Other) {
      return One.Line == Other.Line && (One.Mask & Other.Mask) != 0;
    });
  });
}

} // namespace

bool Strategy::noteConflict(const specc_block &Loop, std::span<const Patch> Stale, bool MaySplit) {
  constexpr size_t MostWordsAtOnce = 8;
  constexpr unsigned ForecastsOnTrial = 4;
  // A conflict is rare only among tasks that commit.
  bool Repeats = Recent != 0 || !HasSpeculated;
  Recent = Recent << 1 | 1;
  ++ConflictsInARow;
  Suspect = Stale.front().Line + __builtin_ctzll(Stale.front().Mask);

  bool TriesForecast = Loop.forecast && !Forecasts && (!WasUseless || overlap(Stale, Foreseen));
  if (TriesForecast || (Loop.tail && MaySplit && !Splits && Repeats)) {
    (TriesForecast ? Forecasts : Splits) = true;
    if (TriesForecast) {
      OnTrialFor.assign(Stale.begin(), Stale.end());
      Foreseen.clear();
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

void Strategy::noteCommit(bool Speculative, bool Split) {
  if (!Speculative)
    return;
  HasSpeculated |= !Split;
  Recent <<= 1;
  ConflictsInARow = 0;
}

void Strategy::noteTail(Seconds Duration, Seconds OfTask) {
  TailCost += Duration / OfTask;
  if (!Splits || TailCost < TailPatience)
    return;
  TailCost = 0;
  TailPatience *= 4;
  Splits = HasSpeculated = false;
}

void Strategy::noteForecast(std::span<const Patch> Written) {
  if (TrialsLeft == 0)
    return;
  constexpr size_t MostKept = 64;
  std::ranges::copy(Written.first(std::min(Written.size(), MostKept)),
                    std::back_inserter(Foreseen));
  if (overlap(OnTrialFor, Written)) {
    TrialsLeft = 0;
  } else if (--TrialsLeft == 0) {
    Forecasts = false;
    WasUseless = true;
  }
}

} // namespace specc
