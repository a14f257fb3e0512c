#pragma once

#include "data/data_policy.hpp"

namespace ridgepursuit {

/// The thresholds by which a loss stands in for least squares; a part of Policy.
struct ObjectivePolicy : DataPolicy {
  /// A row's working weight is at least this share of the mean, which bounds the working residuals of rows
  /// that the fit is sure about.
  double least_working_weight = 0.05;
  /// The dispersion is estimated as if at least this share of the responses' freedom were unused.
  double least_unused_for_dispersion = 0.1;
  /// Where the dispersion is estimated, one degree of freedom fits at most this many responses' deviance.
  double most_leverage = 3;
  /// A stagewise step that raises a loss other than squared error is halved this often before it is dropped.
  int step_halvings = 6;
};

}  // namespace ridgepursuit
