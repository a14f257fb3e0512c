#pragma once

#include "base/random.hpp"
#include "optimise/fit_state.hpp"

namespace ridgepursuit {

struct Effort {
  /// A round is a few Levenberg-Marquardt steps and an evidence update.
  int rounds;
  /// Stop when a round gains less than this share of the objective.
  double tolerance;

  /// In a trial, the newest term's curve is yet to settle.
  bool is_trial = false;

  static Effort trial(int rounds, double tolerance) { return {rounds, tolerance, true}; }
};

struct Outcome {
  /// The weighted sum over the rows.
  double deviance = 0;
  /// The share of the objective that the last round gained.
  double last_gain = 0;
};

/// Optimises all terms together, with their priors and knots.
Outcome update_jointly(FitState& state, Block rows, const Effort& effort, const Runner& runner);

/// Stores draws from the posterior in the terms and the intercept.
void draw_posterior(FitState& state, Block rows, Random& random, const Runner& runner);

}  // namespace ridgepursuit
