#include "optimise/sampled_gram.hpp"

#include <iterator>

#include "optimise/jacobian.hpp"

namespace ridgepursuit {
namespace {

Block gram_subsample(Block rows, const Layout& layout) {
  return rows.head(std::max<Index>({3072, 6 * layout.size, rows.size / 16}));
}

}  // namespace

Matrix sampled_gram(const FitState& state, const Layout& layout, Block rows, const Matrix& offset,
                    bool single_precision, const Runner& runner) {
  const Block some = gram_subsample(rows, layout);
  Matrix gram = sum_gram(state, layout, some, offset, single_precision, runner);
  if (some.size == rows.size) return gram;
  gram *= rows.weights().sum() / some.weights().sum();
  std::vector<Index> unsampled;
  std::copy_if(state.rare_rows.begin(), state.rare_rows.end(), std::back_inserter(unsampled),
               [&](Index row) { return row >= some.size; });
  if (unsampled.empty()) return gram;
  const RowSource rare(rows, unsampled);
  const Matrix rare_offset = offset.size() > 0 ? offset(unsampled, Eigen::all) : Matrix();
  return gram + sum_gram(state, layout, rare.training(), rare_offset, single_precision, runner);
}

bool find_rare_rows(FitState& state, const FitState& failed, const Layout& layout, Block rows,
                    const Matrix& offset, const Runner& runner) {
  const Index sampled = gram_subsample(rows, layout).size;
  if (sampled == rows.size) return false;
  // Each row's share of step' J'WJ step.
  Matrix eta = link_values(state, rows, runner);
  const Matrix squares = (link_values(failed, rows, runner) - eta).cwiseAbs2();
  if (offset.size() > 0) eta += offset;
  Vector effects = state.loss.curvature(rows.y(), eta)
                       .cwiseProduct(squares)
                       .rowwise()
                       .sum()
                       .cwiseProduct(rows.weights());
  const double foretold = effects.head(sampled).mean() * real(rows.size) + effects(state.rare_rows).sum();
  effects.head(sampled).setZero();
  effects(state.rare_rows).setZero();
  const double least = std::max(foretold / 300, effects.maxCoeff() / 1000);
  std::vector<Index> found;
  for (Index i = 0; i < effects.size(); ++i) {
    if (effects[i] > least) found.push_back(i);
  }
  if (!(effects(found).sum() > 0.3 * foretold)) return false;
  state.rare_rows.insert(state.rare_rows.end(), found.begin(), found.end());
  return true;
}

}  // namespace ridgepursuit
