#include "optimise/wide_directions.hpp"

#include "optimise/block_values.hpp"

namespace ridgepursuit {

Vector mean_squared_slopes(const FitState& state, Block rows, const Matrix& offset, const Runner& runner) {
  const BlockValues start(state, rows, offset);
  const Vector total =
      runner.sum_parts(rows.size, 512, real(start.directions.size()), [&](Index first, Index size) {
        BlockValues values = start;
        Vector sums = Vector::Zero(count(state.ridges));
        values.for_each_block(first, size, runner, [&](Block block) {
          const Matrix curvature = state.objective.curvature(block.y(), values.eta);
          for (Index k = 0; k < state.objective.mixes(); ++k) {
            const Matrix factors = values.by_term(state.objective.output_mix(curvature, block, k));
            for (Index p = 0; p < values.slope.cols(); ++p)
              sums[p / values.dims] +=
                  values.slope.col(p).cwiseProduct(factors.col(p / values.dims)).squaredNorm();
          }
        });
        return sums;
      });
  return total / (real(start.dims) * rows.weights().sum());
}

WideDirections::WideDirections(const FitState& state, const Vector& multiples, const Runner& runner)
    : blocks_(state.ridges.size()) {
  runner.for_each(count(blocks_), kInfinity, [&](Index m) {
    const Ridge& ridge = state.ridges[m];
    if (!ridge.is_wide()) return;
    Matrix block = multiples[m] * submatrix(ridge.spec->geometry().covariance(), ridge.support);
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
        state.dispersion * ridge.precisions.cwiseProduct(entries(spanning.col(2 * p), ridge.support));
    const Vector step = factor.solve(entries(sums.by_direction.col(p), ridge.support) - prior_pull);
    spanning.col(2 * p + 1) = scattered(step, ridge.support, spanning.rows());
  }
  std::vector<StepSpace> spaces;
  for (Index m = 0; m < count(blocks_); ++m) {
    const Ridge& ridge = state.ridges[m];
    spanning.rightCols(dims) = previous.ridges[m].term.directions - ridge.term.directions;
    spaces.push_back(ridge.is_wide() ? StepSpace(ridge.support, spanning) : StepSpace(ridge.support));
  }
  return spaces;
}

}  // namespace ridgepursuit
