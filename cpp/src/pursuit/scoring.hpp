#pragma once

#include "solvers/joint_update.hpp"

namespace ridgepursuit {

/// A jointly fitted expansion, with its losses.
struct Scored {
  Expansion expansion;
  double last_gain = 0;
  double train_loss = 0;
  /// The training loss inflated for the degrees of freedom, by generalised cross-validation.
  double corrected_loss = 0;
  double held_loss = kNaN;
  /// What sizes are compared by.
  double score = 0;

  Index size() const { return count(expansion.ridges); }
};

/// The score blends the held-out loss, which is fair but noisy, with the training loss charged for its freedom.
/// With `held_only` it is the held-out loss.
Scored score_expansion(Expansion expansion, const Outcome& outcome, Rows rows, Rows held, bool held_only, const Runner& runner);

}  // namespace ridgepursuit
