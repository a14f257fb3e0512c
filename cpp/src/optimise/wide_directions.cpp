#include "optimise/wide_directions.hpp"

namespace ridgepursuit {

WideDirections::WideDirections(const FitState& state, const Vector& multiples, const Geometry& geometry,
                               const Runner& runner)
    : blocks_(state.ridges.size()) {
  runner.for_each(count(blocks_), kInfinity, [&](Index m) {
    const Ridge& ridge = state.ridges[m];
    if (!is_wide(ridge)) return;
    Matrix block = multiples[m] * geometry.covariance()(ridge.support, ridge.support);
    block.diagonal().array() += state.dispersion * ridge.precisions.array() + 1e-10 * multiples[m];
    const Cholesky& factor = blocks_[m].factor = Cholesky(std::move(block));
    blocks_[m].variances = factor.ok() ? Vector(factor.inverse_factor().colwise().squaredNorm())
                                       : Vector::Zero(count(ridge.support));
  });
}

std::vector<StepSpace> WideDirections::step_spaces(const FitState& state, const FitState& previous,
                                                   const RowSums& sums) const {
  const Index dims = state.ridges[0].term.dims();
  Matrix spanning = Matrix::Zero(sums.by_direction.rows(), 2 * sums.by_direction.cols() + dims);
  for (Index p = 0; p < sums.by_direction.cols(); ++p) {
    const Ridge& ridge = state.ridges[p / dims];
    spanning.col(2 * p) = ridge.term.directions.col(p % dims);
    const Cholesky& factor = blocks_[p / dims].factor;
    if (!factor.ok()) continue;
    const Vector prior_pull =
        state.dispersion * ridge.precisions.cwiseProduct(spanning(ridge.support, 2 * p));
    spanning(ridge.support, 2 * p + 1) = factor.solve(sums.by_direction(ridge.support, p) - prior_pull);
  }
  std::vector<StepSpace> spaces;
  for (Index m = 0; m < count(blocks_); ++m) {
    const Ridge& ridge = state.ridges[m];
    spanning.rightCols(dims) = previous.ridges[m].term.directions - ridge.term.directions;
    spaces.push_back(is_wide(ridge) ? StepSpace(ridge.support, spanning) : StepSpace(ridge.support));
  }
  return spaces;
}

}  // namespace ridgepursuit
