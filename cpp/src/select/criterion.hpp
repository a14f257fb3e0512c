#pragma once

#include "select/policy.hpp"

namespace ridgepursuit {

/// What is known of a jointly fitted model. Losses are standardised means.
struct Evidence {
  double train_loss = 0;
  /// The independent responses that it was fitted to, and the degrees of freedom that it used.
  double responses = 1;
  double freedom = 0;
  /// The part of that freedom which was found by search; see Criterion::searched_freedom.
  double searched_freedom = 0;
  /// The deviance that one degree of freedom fits, over that of one response.
  double leverage = 1;
  double held_loss = kNaN;
  Index held_rows = 0;
  /// Whether the caller gave the held-out rows, which then decide alone.
  bool is_callers = false;
  /// The loss of no terms on the training rows, or 0 if it is not known yet.
  double constant_loss = 0;
};

/// Turns losses into the numbers by which models are compared. A *score* estimates the loss on new rows, and
/// a *merit* is a score with a margin against chance. Lower is better.
class Criterion {
 public:
  explicit Criterion(const Policy& policy) : policy_(&policy) {}

  /// The share of the responses that a model of this freedom leaves unused.
  double unused(double freedom, double responses) const;
  /// The training loss inflated for the degrees of freedom, by generalised cross-validation.
  double corrected_loss(const Evidence& evidence) const;
  /// What one term's direction is charged: searched directions fit more noise than their linearisation
  /// counts.
  double searched_freedom(double direction_freedom, Index inputs, bool is_first) const;
  /// Blends the held-out loss with a training loss that is charged for its freedom.
  double blend(double held_loss, Index held_rows, double charged_loss) const;
  double score(const Evidence& evidence) const;

  /// Of a joint fit with this many terms.
  double merit(double score, Index terms) const;
  /// Of a stagewise fit whose gain over its start has this standard error.
  double merit(double score, double error, bool starts_from_model, bool is_callers) const;
  /// Whether ridge regression should replace a pursuit of this many terms.
  bool prefers_line(double line_score, double pursuit_score, Index terms, Index rows) const;

  /// The factor by which the held-out loss shows the corrected one to be too low.
  double surprise(double held_loss, Index held_rows, double corrected_loss) const;
  /// The loss on new rows over the training loss, for stagewise steps that no held-out rows have checked.
  double unchecked_optimism(Index steps, Index inputs, Index rows) const;

 private:
  const Policy* policy_;
};

}  // namespace ridgepursuit
