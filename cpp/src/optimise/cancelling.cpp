#include "optimise/cancelling.hpp"

#include <utility>

#include "optimise/block_values.hpp"

namespace ridgepursuit {
namespace {

double total_variance(Block rows, const Matrix& values) {
  double total = 0;
  for (Index k = 0; k < values.cols(); ++k)
    total += rows.mean((values.col(k).array() - rows.mean(values.col(k))).square().matrix());
  return total;
}

}  // namespace

bool price_cancelling(FitState& state, Block rows, bool may_fall, const Runner& runner) {
  // The price falls faster than it rises, so that it ends near the least that will do.
  constexpr double kRise = 2;
  constexpr double kFall = 8;
  const SolverPolicy& policy = *state.policy;
  if (state.ridges.empty() || state.ridges[0].shape().is_atom()) return false;
  const Block some = rows.head(policy.small_sample_rows);
  Matrix values(some.size, count(state.ridges));
  Matrix eta(some.size, some.outputs());
  const Matrix no_offset;
  BlockValues block(state, some, no_offset);
  Index first = 0;
  block.for_each_block(0, some.size, runner, [&](Block part) {
    values.middleRows(first, part.size) = block.value;
    eta.middleRows(std::exchange(first, first + part.size), part.size) = block.eta;
  });
  const double of_sum = total_variance(some, eta);
  const double excess = total_variance(some, values) / (policy.most_cancelling * of_sum + 1e-300);
  const bool cancels = excess > 1 && state.variance_price < policy.most_variance_price;
  if (cancels)
    state.variance_price = std::clamp(kRise * excess * state.variance_price, policy.first_variance_price,
                                      policy.most_variance_price);
  if (excess <= 1 && may_fall)
    state.variance_price =
        state.variance_price > policy.first_variance_price ? state.variance_price / kFall : 0;
  // The price is a share of the deviance, for each of the working response's variances that a curve has.
  const double deviance = some.mean(state.objective.deviance(some.y(), eta));
  const double noise =
      deviance / some.mean(state.objective.diagonal_curvature(some.y(), eta).rowwise().mean());
  const double strength =
      state.variance_price * rows.weights().sum() * deviance / (state.dispersion * (of_sum + noise) + 1e-300);
  for (Ridge& ridge : state.ridges) ridge.variance_strength = strength;
  return cancels;
}

}  // namespace ridgepursuit
