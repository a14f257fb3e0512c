#pragma once

#include "data/block.hpp"

namespace ridgepursuit {

/// Ridge regression of each output, with one penalty chosen by the evidence.
struct LinearFit {
  LinearFit() = default;
  LinearFit(Block rows, const Runner& runner);

  Matrix predict(Block rows) const;

  Vector z_mean, y_mean;
  Matrix covariance;
  /// coefficients = (covariance + penalty I)^-1 cov(z, y)
  double penalty = 0;
  Matrix coefficients;
};

}  // namespace ridgepursuit
