#pragma once

#include "select/policy.hpp"

namespace ridgepursuit {

/// What a model's own rows say of it. The loss is a standardised mean.
struct Evidence {
  double train_loss = 0;
  /// The effective number of responses that it was fitted to.
  double responses = 1;
  double freedom = 0;
  /// The deviance that one degree of freedom fits, over that of one response.
  double leverage = 1;
};

/// The mean of some rows' values, and its standard error.
struct Estimate {
  double mean = 0;
  double error = 0;

  /// Whether the mean is above zero by more than this many errors.
  bool exceeds(double errors) const { return mean > errors * error; }
};

/// The error allows for rows of one unit being alike. Without `units`, the rows are independent.
Estimate estimate_mean(const VectorRef& values, const VectorRef& weights, const std::vector<Index>& units);

/// The same for one mean over another.
Estimate estimate_ratio(const VectorRef& above, const VectorRef& below, const VectorRef& weights,
                        const std::vector<Index>& units);

/// Turns losses into the numbers by which models are compared. Lower is better.
class Criterion {
 public:
  explicit Criterion(const Policy& policy) : policy_(&policy) {}

  /// The training loss, inflated by generalised cross-validation to estimate the loss on new rows.
  double corrected_loss(const Evidence& evidence) const;

  /// A model's *score* is its held-out loss, or without held-out rows its corrected one. Its merit is that
  /// with a price on each term.
  double merit(double score, Index terms) const;

 private:
  const Policy* policy_;
};

}  // namespace ridgepursuit
