// Sums of integer multiples of unknowns, and what follows from inequalities on them.
#ifndef SPECC_ANALYSIS_LINEAR_H
#define SPECC_ANALYSIS_LINEAR_H

#include <cstdint>
#include <map>
#include <vector>

struct isl_ctx;

namespace specc {

struct Linear {
  /// By unknown. The key `One` holds the constant.
  std::map<unsigned, int64_t> Factors;
  static constexpr unsigned One = 0;

  Linear(int64_t Constant = 0) { add(One, Constant); } // NOLINT(google-explicit-constructor)
  static Linear unknown(unsigned Number) { return Linear().add(Number, 1); }

  Linear &add(unsigned Unknown, int64_t Factor);
  friend Linear operator+(Linear Left, const Linear &Right);
  friend Linear operator*(const Linear &Left, int64_t Factor);
  friend Linear operator-(const Linear &Left, const Linear &Right) { return Left + Right * -1; }
  /// False once its factors are so large that the next operation could overflow.
  bool isModest() const;
};

class Prover {
public:
  Prover();
  Prover(const Prover &) = delete;
  Prover &operator=(const Prover &) = delete;
  ~Prover();

  /// Whether `Claim` is at least 0 for all integers for which the `Facts` are.
  bool implies(const std::vector<Linear> &Facts, const Linear &Claim);
  /// From then on it proves nothing.
  bool isExhausted() const { return QuestionsLeft == 0; }

private:
  isl_ctx *Context;
  unsigned QuestionsLeft = 6000;
};

} // namespace specc

#endif
