#pragma once

#include "fit/fitter.hpp"
#include "optimise/joint_update.hpp"

namespace ridgepursuit {

/// A jointly fitted state, with its losses.
struct Candidate {
  FitState state;
  double last_gain = 0;
  double train_loss = 0;
  double corrected_loss = 0;
  double held_loss = kNaN;
  double score = 0;

  Index size() const { return count(state.ridges); }
};

/// Optimises the state on `rows`, and scores it there and on `held`. `constant_loss` is that of no terms, or
/// 0.
Candidate optimise_and_score(FitState state, const Effort& effort, Block rows, Block held,
                             double constant_loss, const Task& task, const Runner& runner);

}  // namespace ridgepursuit
