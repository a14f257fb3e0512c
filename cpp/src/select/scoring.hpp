#pragma once

#include "optimise/joint_update.hpp"

namespace ridgepursuit {

/// A jointly fitted expansion, with its losses.
struct Scored {
  FitState state;
  double last_gain = 0;
  double train_loss = 0;
  /// The training loss inflated for the degrees of freedom, by generalised cross-validation.
  double corrected_loss = 0;
  double held_loss = kNaN;
  /// What sizes are compared by.
  double score = 0;

  Index size() const { return count(state.ridges); }
};

/// Blends the held-out loss, which is fair but noisy, with a training loss that is charged for its freedom.
double blend_losses(double held_loss, Index held_rows, double charged_loss);

/// With `held_only` the score is the held-out loss. `constant_loss` is that of no terms on these rows, or 0.
Scored score_expansion(FitState state, const Outcome& outcome, Block rows, Block held, bool held_only,
                       double constant_loss, const Runner& runner);

}  // namespace ridgepursuit
