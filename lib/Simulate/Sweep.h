// Simulations over a range of slave counts, and the ways to show them.
#ifndef SPECC_SIMULATE_SWEEP_H
#define SPECC_SIMULATE_SWEEP_H

#include "Simulate/Model.h"
#include "Simulate/Simulator.h"

namespace specc::trace {

/// "8", "unlimited", "2,8,32", or "1..64", which doubles.
llvm::Expected<std::vector<unsigned>> parseSlaveCounts(llvm::StringRef Text);

class Sweep {
public:
  Sweep(const Trace &Run, Machine On, const std::vector<unsigned> &Counts);

  std::string asText() const;
  std::string asJson() const;
  /// Runs gnuplot.
  llvm::Expected<std::string> asSvg() const;

private:
  const Trace &Run;
  Machine On;
  std::vector<std::pair<unsigned, Simulation>> Results;
  Seconds T1, TInfinity;
  std::optional<Model> Fitted;
};

} // namespace specc::trace

#endif
