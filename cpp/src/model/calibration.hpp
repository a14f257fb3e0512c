#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// The variance of one output's noise, piecewise linear in its standardised link value.
/// Under a log link it is relative to the squared mean.
struct NoiseCurve {
  Vector at = Vector::Zero(1);
  Vector variance = Vector::Zero(1);

  double operator()(double eta) const;
  bool is_consistent() const;
};

/// Interpolates quantiles at evenly spaced levels, and goes on beyond them as a normal distribution would.
double quantile_at(const VectorRef& known, double level);

/// What a regression model knows of new responses, beyond their noise curves.
struct Calibration {
  /// The least and the greatest standardised link value that it predicts: 2 by outputs.
  Matrix link_limits;
  /// Quantiles of the held-out errors over their deviations, at evenly spaced levels: levels by outputs.
  Matrix quantiles;
  /// Each output's least positive standardised response, such as a count of 1.
  Vector least_positive;
  /// The effective number of training rows.
  double rows = 1;

  bool is_consistent(Index outputs) const;
};

}  // namespace ridgepursuit
