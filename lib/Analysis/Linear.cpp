#include "Analysis/Linear.h"

#include <algorithm>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

namespace specc {

Linear &Linear::add(unsigned Unknown, int64_t Factor) {
  Factors[Unknown] += Factor;
  if (Factors[Unknown] == 0)
    Factors.erase(Unknown);
  return *this;
}

Linear operator+(Linear Left, const Linear &Right) {
  for (auto [Unknown, Factor] : Right.Factors)
    Left.add(Unknown, Factor);
  return Left;
}

Linear operator*(const Linear &Left, int64_t Factor) {
  Linear Product;
  for (auto [Unknown, Own] : Left.Factors)
    Product.add(Unknown, Own * Factor);
  return Product;
}

bool Linear::isModest() const {
  constexpr int64_t Largest = 1 << 30;
  return std::ranges::all_of(
      Factors, [](const auto &Each) { return -Largest < Each.second && Each.second < Largest; });
}

Prover::Prover() : Context(isl_ctx_alloc()) {
  constexpr unsigned long MostStepsEach = 200'000;
  isl_options_set_on_error(Context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(Context, MostStepsEach);
}

Prover::~Prover() { isl_ctx_free(Context); }

bool Prover::implies(const std::vector<Linear> &Facts, const Linear &Claim) {
  if (std::ranges::all_of(Claim.Factors, [](const auto &Each) {
        return Each.first == Linear::One && Each.second > 0;
      }))
    return true;
  if (isExhausted())
    return false;
  --QuestionsLeft;

  std::vector<Linear> Rows = Facts;
  Rows.push_back(Linear(-1) - Claim);
  std::map<unsigned, int> Columns{{Linear::One, 0}};
  for (const Linear &Row : Rows)
    for (auto [Unknown, Factor] : Row.Factors)
      Columns.try_emplace(Unknown, Columns.size());

  isl_ctx_reset_operations(Context);
  isl_mat *Matrix = isl_mat_add_zero_rows(isl_mat_alloc(Context, 0, Columns.size()), Rows.size());
  for (size_t Row = 0; Row < Rows.size(); ++Row)
    for (auto [Unknown, Factor] : Rows[Row].Factors)
      Matrix = isl_mat_set_element_val(Matrix, int(Row), Columns[Unknown],
                                       isl_val_int_from_si(Context, Factor));
  isl_basic_set *Counterexamples =
      isl_basic_set_from_constraint_matrices(isl_space_set_alloc(Context, 0, Columns.size() - 1),
                                             isl_mat_alloc(Context, 0, Columns.size()), Matrix,
                                             isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
  bool None = isl_basic_set_is_empty(Counterexamples) == isl_bool_true;
  isl_basic_set_free(Counterexamples);
  return None;
}

} // namespace specc
