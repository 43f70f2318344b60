#include "Simulate/Model.h"

#include "Simulate/Simulator.h"

#include <array>
#include <set>

namespace specc::trace {
namespace {

using Row = std::array<double, 3>;

double determinant(const std::array<Row, 3> &Rows) {
  double Sum = 0;
  for (size_t At = 0; At < 3; ++At)
    Sum += Rows[0][At] * (Rows[1][(At + 1) % 3] * Rows[2][(At + 2) % 3] -
                          Rows[1][(At + 2) % 3] * Rows[2][(At + 1) % 3]);
  return Sum;
}

} // namespace

Seconds criticalPath(const Trace &Run, Machine On) {
  On = {
      .Slaves = Machine::MostSlaves, .Speculates = On.Speculates, .Speed = On.Speed, .Ideal = true};
  return simulate(Run, On).Time;
}

std::optional<Model> fitModel(Seconds T1, Seconds TInfinity, const std::vector<Point> &Curve) {
  auto TermsOf = [&](const Point &Each) {
    return Row{T1 / Each.Slaves, TInfinity, double(Each.Slaves)};
  };
  std::array<Row, 3> Normal{};
  Row Right{};
  std::set<unsigned> Counts;
  double Mean = 0;
  for (const Point &Each : Curve) {
    Row Terms = TermsOf(Each);
    for (size_t One = 0; One < 3; ++One) {
      Right[One] += Terms[One] * Each.Time;
      for (size_t Two = 0; Two < 3; ++Two)
        Normal[One][Two] += Terms[One] * Terms[Two];
    }
    Counts.insert(Each.Slaves);
    Mean += Each.Time / double(Curve.size());
  }
  if (Counts.size() < 3)
    return std::nullopt;

  // Cramer's rule. The matrix is symmetric, so a row serves as a column.
  Row Factors{};
  for (size_t At = 0; At < 3; ++At) {
    std::array<Row, 3> Replaced = Normal;
    Replaced[At] = Right;
    Factors[At] = determinant(Replaced) / determinant(Normal);
  }
  double Residual = 0;
  double Spread = 0;
  for (const Point &Each : Curve) {
    Row Terms = TermsOf(Each);
    double Error =
        Each.Time - Factors[0] * Terms[0] - Factors[1] * Terms[1] - Factors[2] * Terms[2];
    Residual += Error * Error;
    Spread += (Each.Time - Mean) * (Each.Time - Mean);
  }
  return Model{T1,         TInfinity,  Factors[0],
               Factors[1], Factors[2], Spread > 1e-18 ? 1 - Residual / Spread : 1};
}

} // namespace specc::trace
