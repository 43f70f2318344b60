#include "inplace/Skew.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace specc {
namespace {

/// Beyond any address.
constexpr int64_t Far = int64_t(1) << 47;
constexpr size_t MostEnvelopes = 1 << 16;
/// For one iteration. Envelopes that lie among each other are compared in all pairs.
constexpr uint64_t MostComparisons = 1 << 22;

bool isSane(int64_t Value) { return -Far < Value && Value < Far; }

} // namespace

void Skew::reset(std::span<const specc_strand_access> Given, unsigned StrandCount,
                 RowReader *Reader) {
  Accesses.resize(Given.size());
  for (size_t Index = 0; Index < Given.size(); ++Index) {
    Accesses[Index].Kind = Given[Index];
    Accesses[Index].Open = {};
    Accesses[Index].Next.clear();
    Accesses[Index].Window.clear();
  }
  Passes.assign(StrandCount, 1);
  Placed.clear();
  ReadRow = Reader;
  Iteration = Ended = 0;
  Absurd = false;
}

void Skew::notePass(unsigned Strand, int64_t Positions) {
  Absurd |= Positions < 1 || !isSane(Positions);
  Passes[Strand] = Positions;
}

void Skew::noteReach(unsigned Number, Reach Now) {
  if (Now.Positions <= 0 || Now.Size <= 0 || Now.Count <= 0 || Absurd)
    return;
  Access &Subject = Accesses[Number];
  int64_t Across = 0;
  Absurd = __builtin_mul_overflow(Now.Stride, Now.Count - 1, &Across) ||
           !std::ranges::all_of(std::initializer_list<int64_t>{Now.First, Now.Last, Now.Slack,
                                                               Now.Size, Now.Stride, Now.Rows,
                                                               Now.Positions, Across},
                                isSane);
  if (Absurd)
    return;
  if (Now.Position < 0)
    Now.Position = Passes[Subject.Kind.strand] - 1;
  int64_t Begin = (Now.Rows != 0 ? Now.Rows : std::min(Now.First, Now.Last)) + std::min(Across, 0L);
  int64_t End = (Now.Rows != 0 ? Now.Rows + 1 : std::max(Now.First, Now.Last) + Now.Size) +
                std::max(Across, 0L);

  Trail &Open = Subject.Open;
  Reach &Start = Open.Start;
  int64_t Moved = Now.First - Start.First;
  int64_t Grown = Moved + Now.Size - Start.Size;
  if (Start.Positions != 0 && Now.Positions == 1 && Now.Slack == 0 && Start.Slack == 0 &&
      Now.Position == Start.Position + Start.Positions && Now.Stride == Start.Stride &&
      (Now.Rows == 0 || Now.Stride == 0 ? Now.Rows == Start.Rows
                                        : (Now.Rows - Start.Rows) % Now.Stride == 0) &&
      (Start.Positions == 1 ||
       (Moved == __int128(Open.LowStep) * Start.Positions &&
        Grown == __int128(Open.HighStep) * Start.Positions && Open.IsStepwise))) {
    if (Start.Positions++ == 1) {
      Open.LowStep = Moved;
      Open.HighStep = Grown;
    }
    Open.Begin = std::min(Open.Begin, Begin);
    Open.End = std::max(Open.End, End);
    return;
  }
  close(Subject);
  Open = {Now, Now.Positions == 1, 0, 0, Begin, End};
}

void Skew::close(Access &Subject) {
  Trail &Open = Subject.Open;
  const Reach &Start = Open.Start;
  if (Start.Positions == 0)
    return;
  double Steady =
      Open.IsStepwise ? 0 : double(Start.Last - Start.First) / double(Start.Positions - 1);
  Envelope Made{Start.Position,
                Start.Positions,
                double(Start.First - Start.Slack),
                Steady + double(Open.LowStep),
                double(Start.First + Start.Size + Start.Slack),
                Steady + double(Open.HighStep),
                0,
                Open.Begin,
                Open.End};
  if (Start.Rows != 0)
    closeRows(Subject, Made);
  else
    Subject.Next.push_back(withPeriod(Made, std::abs(Start.Stride)));
  Absurd |= Subject.Next.size() > MostEnvelopes;
  Open = {};
}

/// Rows that were allocated one after another mostly lie at equal distances, and make one envelope.
void Skew::closeRows(Access &Subject, Envelope Offsets) {
  const Trail &Open = Subject.Open;
  int64_t Steps = Open.Start.Positions - 1;
  int64_t Least = Open.Start.First + std::min(Open.LowStep * Steps, 0L);
  int64_t Most = Open.Start.First + Open.Start.Size + std::max(Open.HighStep * Steps, 0L);
  Envelope *Run = nullptr;
  int64_t Previous = 0;
  int64_t Distance = 0;
  for (int64_t At = Open.Begin; At < Open.End && !Absurd;
       At += std::max(std::abs(Open.Start.Stride), 1L)) {
    int64_t Row = ReadRow(At);
    Absurd = Row == 0 || !isSane(Row) || Subject.Next.size() > MostEnvelopes;
    if (Absurd)
      return;
    int64_t Gap = Row - std::exchange(Previous, Row);
    if (Run && (Distance == 0 || Gap == Distance)) {
      Distance = Gap;
      Run->Period = std::abs(Gap);
      Run->Begin = std::min(Run->Begin, Row + Least);
      Run->End = std::max(Run->End, Row + Most);
      continue;
    }
    Run = &Subject.Next.emplace_back(Offsets);
    Run->Low += double(Row);
    Run->High += double(Row);
    Run->Begin = Row + Least;
    Run->End = Row + Most;
    Distance = 0;
  }
}

int64_t Skew::offsetFor(const Envelope &Later, bool Writes) {
  int64_t Offset = 0;
  for (const Access &Other : Accesses) {
    if (!Writes && Other.Kind.letter == 'r')
      continue;
    for (auto Earlier = Other.Window.rbegin();
         Earlier != Other.Window.rend() && Earlier->Iteration >= Ended &&
         Earlier->Begin < Later.End && Later.Begin < Earlier->End && !Absurd;
         ++Earlier) {
      Absurd = ++Comparisons > MostComparisons;
      if (Earlier->Touched.Begin < Later.End && Later.Begin < Earlier->Touched.End)
        if (std::optional<int64_t> Lag = lagBehind(Earlier->Touched, Later))
          Offset = std::max(Offset, Earlier->Offset + *Lag);
    }
  }
  return Offset;
}

void Skew::remember(Access &Subject, const Envelope &Touched, int64_t Offset) const {
  /// As many buffers as commonly take turns.
  constexpr size_t Rotation = 3;
  std::vector<Entry> &Window = Subject.Window;
  auto Recent = Window.end() - long(std::min(Window.size(), Rotation));
  if (auto Same = std::ranges::find(Recent, Window.end(), Touched, &Entry::Touched);
      Same != Window.end() && Same->Offset <= Offset)
    Window.erase(Same);
  if (!Window.empty() && Window[Window.size() / 2].Iteration < Ended) {
    Window.erase(Window.begin(), Window.begin() + long(Window.size() / 2) + 1);
    for (Entry *Before = nullptr; Entry & Each : Window) {
      Each.Begin = Before ? std::min(Before->Begin, Each.Touched.Begin) : Each.Touched.Begin;
      Each.End = Before ? std::max(Before->End, Each.Touched.End) : Each.Touched.End;
      Before = &Each;
    }
  }
  Window.push_back({Touched, Offset, Iteration,
                    Window.empty() ? Touched.Begin : std::min(Window.back().Begin, Touched.Begin),
                    Window.empty() ? Touched.End : std::max(Window.back().End, Touched.End)});
}

bool Skew::place() {
  for (Access &Each : Accesses) {
    close(Each);
    Each.Latest.swap(Each.Next);
    Each.Next.clear();
  }
  Placed.clear();
  Comparisons = 0;
  for (unsigned Strand = 0; Strand < Passes.size() && !Absurd; ++Strand) {
    int64_t Offset = 0;
    for (const Access &Each : Accesses)
      if (Each.Kind.strand == Strand)
        for (const Envelope &Touched : Each.Latest)
          Offset = std::max(Offset, offsetFor(Touched, Each.Kind.letter != 'r'));
    for (Access &Each : Accesses)
      if (Each.Kind.strand == Strand)
        for (const Envelope &Touched : Each.Latest)
          remember(Each, Touched, Offset);
    Placed.push_back({Offset, std::exchange(Passes[Strand], 1)});
  }
  ++Iteration;
  return !Absurd;
}

} // namespace specc
