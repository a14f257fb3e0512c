#pragma once

#include "optimise/row_sums.hpp"

namespace ridgepursuit {

/// For each ridge, the weighted mean of its squared slope. Its direction's block of J'WJ is nearly that,
/// times the total weight, times the inputs' covariance. `offset` is added to the terms, and may be empty.
Vector mean_squared_slopes(const FitState& state, Block rows, const Matrix& offset, const Runner& runner);

/// Stands in for the Hessian of directions with too many inputs. Each one's block is taken to be a multiple
/// of the inputs' covariance, plus its prior. That only proposes steps: the true Hessian, within their span,
/// chooses among them.
class WideDirections {
 public:
  /// `multiples` has one entry for each ridge.
  WideDirections(const FitState& state, const Vector& multiples, const Runner& runner);

  /// A wide ridge may move along any ridge's direction, any wide one's proposed step, and its own last step.
  std::vector<StepSpace> step_spaces(const FitState& state, const FitState& previous,
                                     const RowSums& sums) const;
  /// The posterior variances of a wide ridge's weights, over the dispersion.
  const Vector& variances(Index m) const { return blocks_[m].variances; }

 private:
  struct Factored {
    Cholesky factor;
    Vector variances;
  };
  std::vector<Factored> blocks_;
};

}  // namespace ridgepursuit
