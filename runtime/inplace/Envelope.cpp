// The lag is the optimum of a linear program in two positions. Addresses are below 2^48, so doubles
// hold them to a small part of a byte, and each inequality is met halfway between two bytes.
#include "inplace/Envelope.h"

#include <algorithm>

namespace specc {
namespace {

constexpr double HalfByte = 0.5;

int64_t floorOf(double Value) {
  auto Whole = int64_t(std::clamp(Value, -0x1p60, 0x1p60));
  return Whole - (double(Whole) > Value ? 1 : 0);
}

/// Both ends count.
struct Span {
  int64_t First = 0;
  int64_t Last = 0;

  bool empty() const { return First > Last; }
  /// Those whose product with `Factor` is at most `Limit`.
  Span where(double Factor, double Limit) const {
    if (std::max(Factor * double(First), Factor * double(Last)) <= Limit || empty())
      return *this;
    if (Factor == 0)
      return {0, -1};
    return Factor > 0 ? Span{First, std::min(Last, floorOf(Limit / Factor))}
                      : Span{std::max(First, -floorOf(-Limit / Factor)), Last};
  }
};

double lowestOf(const Envelope &Each) {
  return Each.Low + std::min(Each.LowStep * double(Each.Positions - 1), 0.0);
}

double highestOf(const Envelope &Each) {
  return Each.High + std::max(Each.HighStep * double(Each.Positions - 1), 0.0);
}

Span positionsWithin(const Envelope &Each, double Begin, double End) {
  return Span{0, Each.Positions - 1}
      .where(Each.LowStep, End - Each.Low - HalfByte)
      .where(-Each.HighStep, Each.High - Begin - HalfByte);
}

/// The largest x - y for which A * x + B * y <= Limit. One of the two is then at an end of its
/// span.
std::optional<int64_t> largestGap(Span X, Span Y, double A, double B, double Limit) {
  if (A * double(X.Last) + B * double(Y.First) <= Limit)
    return X.Last - Y.First;
  std::optional<int64_t> Largest;
  for (int64_t Fixed : {X.First, X.Last})
    if (Span Free = Y.where(B, Limit - A * double(Fixed)); !Free.empty())
      Largest = std::max(Largest, std::optional(Fixed - Free.First));
  for (int64_t Fixed : {Y.First, Y.Last})
    if (Span Free = X.where(A, Limit - B * double(Fixed)); !Free.empty())
      Largest = std::max(Largest, std::optional(Free.Last - Fixed));
  return Largest;
}

/// Without periods, and for the bytes from `Begin` to `End`.
std::optional<int64_t> lagOfLines(const Envelope &Earlier, const Envelope &Later, double Begin,
                                  double End) {
  Span X = positionsWithin(Earlier, Begin, End);
  Span Y = positionsWithin(Later, Begin, End);
  if (X.empty() || Y.empty())
    return std::nullopt;
  std::optional<int64_t> Gap = std::min(
      largestGap(X, Y, Earlier.LowStep, -Later.HighStep, Later.High - Earlier.Low - HalfByte),
      largestGap(X, Y, -Earlier.HighStep, Later.LowStep, Earlier.High - Later.Low - HalfByte));
  return Gap ? std::optional(*Gap + Earlier.Position - Later.Position) : std::nullopt;
}

/// The numbers of the periods in which it may reach those bytes.
Span periodsWithin(const Envelope &Each, double Begin, double End) {
  auto Period = double(Each.Period);
  return {floorOf((Begin - highestOf(Each)) / Period), floorOf((End - lowestOf(Each)) / Period)};
}

Envelope inPeriod(Envelope Each, int64_t Number) {
  Each.Low += double(Number * Each.Period);
  Each.High += double(Number * Each.Period);
  Each.Period = 0;
  return Each;
}

Envelope hullOf(const Envelope &Each) {
  return {Each.Position, Each.Positions, double(Each.Begin), 0, double(Each.End), 0, 0,
          Each.Begin,    Each.End};
}

} // namespace

Envelope withPeriod(Envelope Each, int64_t Period) {
  double Whole = Period == 0 ? 0 : double(Period * floorOf(Each.LowStep / double(Period) + 0.5));
  Each.LowStep -= Whole;
  Each.HighStep -= Whole;
  Each.Period = Period;
  return Each;
}

std::optional<int64_t> lagBehind(const Envelope &Earlier, const Envelope &Later) {
  constexpr int64_t MostPeriods = 6;
  auto Begin = double(std::max(Earlier.Begin, Later.Begin));
  auto End = double(std::min(Earlier.End, Later.End));
  if (Begin >= End)
    return std::nullopt;
  if (Earlier.Period == 0 && Later.Period == 0)
    return lagOfLines(Earlier, Later, Begin, End);

  // Two columns of one table can be compared in any one row.
  bool InOneRow = Earlier.Period == Later.Period;
  if (InOneRow) {
    Begin = lowestOf(Later);
    End = highestOf(Later);
  }
  bool IsEarlier = Earlier.Period != 0;
  const Envelope &Periodic = IsEarlier ? Earlier : Later;
  auto Against = [&](const Envelope &Part) {
    return IsEarlier ? lagBehind(Part, Later) : lagBehind(Earlier, Part);
  };
  Span Periods = periodsWithin(Periodic, Begin, End);
  if (Periods.Last - Periods.First >= MostPeriods) {
    // A diagonal is a column that drifts.
    const Envelope &Other = IsEarlier ? Later : Earlier;
    if (Other.Period != 0 || 2 * std::max(Other.LowStep, -Other.LowStep) < double(Periodic.Period))
      return Against(hullOf(Periodic));
    Envelope Column = withPeriod(Other, Periodic.Period);
    return IsEarlier ? lagBehind(Earlier, Column) : lagBehind(Column, Later);
  }
  std::optional<int64_t> Lag;
  for (int64_t Number = Periods.First; Number <= Periods.Last; ++Number) {
    Envelope Part = inPeriod(Periodic, Number);
    Lag = std::max(Lag, InOneRow ? lagOfLines(Part, Later, Begin, End) : Against(Part));
  }
  return Lag;
}

} // namespace specc
