#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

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

  /// Interpolates the quantiles, and goes on beyond them as a normal distribution would.
  double quantile(Index output, double level) const;
  bool is_consistent(Index outputs) const;
};

}  // namespace ridgepursuit
