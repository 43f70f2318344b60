#include "policy/ValuePredictor.h"

#include <algorithm>

namespace specc {

void WordHistory::append(uint32_t Value) {
  if (Values.size() == Length)
    Values.erase(Values.begin());
  Values.push_back(Value);
}

size_t WordHistory::explained(size_t Period, uint32_t Change) const {
  size_t At = Values.size() - 1;
  while (At >= Period && Values[At] == Values[At - Period] + Change)
    --At;
  return Values.size() - 1 - At;
}

std::optional<Guess> WordHistory::predict(uint64_t Distance, Predictors Enabled) const {
  // Two values always fit a stride, and one repeat may be chance.
  constexpr size_t LeastEvidence = 2;
  if (Values.empty())
    return std::nullopt;
  std::optional<Guess> Best;
  size_t Confidence = 0;
  auto Offer = [&](Predictor By, uint32_t Value, size_t Evidence) {
    if (Evidence >= LeastEvidence && Evidence > Confidence) {
      Best = {Value, By};
      Confidence = Evidence;
    }
  };
  if (Enabled.Last) {
    Best = {Values.back(), Predictor::Last};
    Confidence = explained(1, 0);
  }
  if (Enabled.Stride && Values.size() > 1)
    if (uint32_t Stride = Values.back() - Values[Values.size() - 2]; Stride != 0)
      Offer(Predictor::Stride, Values.back() + Stride * uint32_t(Distance), explained(1, Stride));
  for (size_t Period = 2; Enabled.Context && Period < Values.size(); ++Period) {
    // A mere run of one value is the first predictor's.
    size_t Evidence = explained(Period, 0);
    if (Evidence > explained(1, 0) && 2 * Evidence >= Period)
      Offer(Predictor::Context, Values[Values.size() - Period + (Distance + Period - 1) % Period],
            Evidence);
  }
  return Best;
}

bool ValuePredictor::watch(Address Where) {
  if (std::ranges::find(Words, Where, &Word::Where) != Words.end())
    return false;
  if (Words.size() == MostWords)
    Words.erase(Words.begin());
  Words.push_back({Where, {}});

  return true;
}

std::vector<Address> ValuePredictor::addresses() const {
  std::vector<Address> All;
  All.reserve(Words.size());
  for (const Word &Each : Words)
    All.push_back(Each.Where);
  return All;
}

void ValuePredictor::learn(std::span<const Address> Watched, std::span<const uint32_t> Samples,
                           bool Continues) {
  for (Word &Each : Words) {
    size_t Index = std::ranges::find(Watched, Each.Where) - Watched.begin();
    if (Index == Watched.size() || Samples.empty())
      continue;
    if (!Continues || Each.History.last() != Samples[Index])
      Each.History.restart(Samples[Index]);
    for (size_t At = Index + Watched.size(); At < Samples.size(); At += Watched.size())
      Each.History.append(Samples[At]);
  }
}

} // namespace specc
