#pragma once

#include "select/policy.hpp"

namespace ridgepursuit {

/// What a model's own rows say of it. The loss is a standardised mean.
struct Evidence {
  double train_loss = 0;
  /// The effective number of responses that it was fitted to.
  double responses = 1;
  /// The degrees of freedom of its curves and intercept, and of its directions.
  double curve_freedom = 0;
  double direction_freedom = 0;
  /// The deviance that one degree of freedom fits, over that of one response.
  double leverage = 1;
};

/// The mean of some rows' values, and its standard error.
struct Estimate {
  double mean = 0;
  double error = 0;
};

/// The error allows for rows of one unit being alike. Without `units`, the rows are independent.
Estimate estimate_mean(const VectorRef& values, const VectorRef& weights, const std::vector<Index>& units);

/// Turns losses into the numbers by which models are compared. Lower is better.
class Criterion {
 public:
  explicit Criterion(const Policy& policy) : policy_(&policy) {}

  /// The training loss, inflated by generalised cross-validation to estimate the loss on new rows.
  double corrected_loss(const Evidence& evidence) const;
  /// The estimate by which sizes are compared. `held_loss` is NaN if no rows were held out.
  double score(double held_loss, double corrected_loss) const;
  /// A score with a price on each term.
  double merit(double score, Index terms) const;
  /// Whether a model beats a simpler one, given by how much it lowers the held-out loss.
  bool is_clear(const Estimate& gain) const { return gain.mean > policy_->clear_errors * gain.error; }

 private:
  const Policy* policy_;
};

}  // namespace ridgepursuit
