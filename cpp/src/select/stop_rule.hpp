#pragma once

#include "ridgepursuit/pursuit.hpp"
#include "select/policy.hpp"

namespace ridgepursuit {

/// Any curve passes through fewer rows.
constexpr Index kLeastRowsToGrow = 3;

/// What the caller asked of a fit's size. Losses are standardised.
struct Goal {
  /// Empty sizes the model from the data.
  std::optional<int> n_terms;
  int max_terms = 0;
  double target_loss = 0;
  /// A loss below this is rounding error.
  double negligible_loss = 0;
  bool has_varying_inputs = true;
};

/// Decides when a fit has added enough terms.
class StopRule {
 public:
  StopRule(const Goal& goal, const Policy& policy) : goal_(goal), policy_(&policy) {}

  bool has_given_size() const { return goal_.n_terms.has_value(); }
  bool has_target() const { return goal_.target_loss > 0; }
  /// Whether scores choose the size, and not the caller.
  bool is_automatic() const { return !has_given_size() && !has_target(); }
  Index most_terms() const { return goal_.has_varying_inputs ? goal_.n_terms.value_or(goal_.max_terms) : 0; }

  /// Why a model of this many terms cannot take another, or `running`. It may pass its size by `spare`.
  StopReason limit(Index terms, Index rows, double train_loss, Index spare = 0) const;
  /// Whether a standardised squared error is too small to be worth more terms.
  bool is_precise(double squared_error) const { return squared_error < policy_->precise_enough; }

  /// The steps without gain after which a fit gives up.
  Index joint_patience(bool is_nearly_exact) const;
  Index stagewise_patience(bool starts_from_model, bool backfits) const;

  /// Whether a model that stopped at `max_terms` should have gone on, if its last term multiplied the score
  /// by `ratio`.
  bool wants_more(double train_loss, double ratio) const;
  /// Of an optimisation whose last round gained this share.
  bool is_far_from_converged(double gain) const { return gain > policy_->unconverged_gain; }

 private:
  Goal goal_;
  const Policy* policy_;
};

}  // namespace ridgepursuit
