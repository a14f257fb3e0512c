#pragma once

#include "base/linalg.hpp"
#include "base/parallel.hpp"

namespace ridgepursuit {

/// Ridge regression of each output, with one penalty chosen by the evidence.
struct LinearFit {
  LinearFit() = default;
  LinearFit(const MatrixRef& z, const MatrixRef& y, const VectorRef& weights, const Runner& runner);

  Vector z_mean, y_mean;
  Matrix covariance;
  /// coefficients = (covariance + penalty I)^-1 cov(z, y)
  double penalty = 0;
  Matrix coefficients;
  /// The evidence for this fit over a constant.
  double log_bayes_factor = 0;
};

}  // namespace ridgepursuit
