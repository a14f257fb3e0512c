#pragma once

#include "data/data_policy.hpp"

namespace ridgepursuit {

/// The thresholds by which a loss stands in for least squares; a part of Policy.
struct ObjectivePolicy : DataPolicy {
  /// A row's working weight is at least this share of the mean, which bounds the working residuals of rows
  /// that the fit is sure about.
  double least_working_weight = 0.05;
  /// A model is taken to leave at least this share of the responses' freedom unused.
  double least_unused = 0.05;
  /// Under a log link, a prediction is within this factor of the range of y.
  double response_reach = 4;

  /// The rows of the Jacobian for each row of a fit of many classes.
  Index most_class_mixes = 3;
};

}  // namespace ridgepursuit
