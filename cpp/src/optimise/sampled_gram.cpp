#include "optimise/sampled_gram.hpp"

#include <iterator>

#include "optimise/jacobian.hpp"

namespace ridgepursuit {
namespace {

Block gram_subsample(Block rows, const Layout& layout, const SolverPolicy& policy) {
  return rows.head(std::max<Index>(
      {policy.gram_rows, policy.gram_rows_per_parameter * layout.size, rows.size / policy.gram_row_divisor}));
}

}  // namespace

Matrix sampled_gram(const FitState& state, const Layout& layout, Block rows, const Matrix& offset,
                    bool single_precision, const Runner& runner) {
  const Block some = gram_subsample(rows, layout, *state.policy);
  Matrix gram = sum_gram(state, layout, some, offset, single_precision, runner);
  if (some.size == rows.size) return gram;
  gram *= rows.weights().sum() / some.weights().sum();
  std::vector<Index> unsampled;
  std::copy_if(state.rare_rows.begin(), state.rare_rows.end(), std::back_inserter(unsampled),
               [&](Index row) { return row >= some.size; });
  if (unsampled.empty()) return gram;
  const RowSource rare(rows, unsampled, runner);
  const Matrix rare_offset = offset.size() > 0 ? rows_of(offset, unsampled) : Matrix();
  return gram + sum_gram(state, layout, rare.all(), rare_offset, single_precision, runner);
}

bool find_rare_rows(FitState& state, const FitState& failed, const Layout& layout, Block rows,
                    const Matrix& offset, const Runner& runner) {
  const Index sampled = gram_subsample(rows, layout, *state.policy).size;
  if (sampled == rows.size) return false;
  // Each row's share of step' J'WJ step.
  Matrix eta = link_values(state, rows, runner);
  const Matrix squares = (link_values(failed, rows, runner) - eta).cwiseAbs2();
  if (offset.size() > 0) eta += offset;
  Vector moves = state.objective.curvature(rows.y(), eta)
                     .cwiseProduct(squares)
                     .rowwise()
                     .sum()
                     .cwiseProduct(rows.weights());
  const double foretold =
      moves.head(sampled).mean() * real(rows.size) + entries(moves, state.rare_rows).sum();
  moves.head(sampled).setZero();
  for (const Index row : state.rare_rows) moves[row] = 0;
  const double least = std::max(foretold, moves.maxCoeff()) / state.policy->rare_row_divisor;
  std::vector<Index> found;
  for (Index i = 0; i < moves.size(); ++i) {
    if (moves[i] > least) found.push_back(i);
  }
  if (!(entries(moves, found).sum() > state.policy->rare_rows_share * foretold)) return false;
  state.rare_rows.insert(state.rare_rows.end(), found.begin(), found.end());
  return true;
}

}  // namespace ridgepursuit
