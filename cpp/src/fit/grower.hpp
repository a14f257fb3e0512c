#pragma once

#include "fit/task.hpp"
#include "optimise/joint_update.hpp"

namespace ridgepursuit {

/// A jointly fitted state, with what its own rows say of it.
struct Trial {
  FitState state;
  Block rows;
  /// The share of the objective that the last round gained.
  double last_gain = 0;
  /// The loss as it is reported, and the standardised one corrected for the state's freedom.
  double train_loss = 0;
  double corrected_loss = 0;
  /// The corrected loss over the plain one.
  double optimism = 1;

  Index size() const { return count(state.ridges); }
  Sum sum() const { return {state.terms(), state.intercept, rows, train_loss, state.intercept_draws}; }
};

/// The trial with the least corrected loss.
Trial most_promising(std::vector<Trial> trials);

/// The moves of a joint fit on one fold's training rows. It never sees a held-out row.
class Grower {
 public:
  /// The task outlives it.
  Grower(const Task& task, Block train, std::uint64_t seed);

  /// Whether its subsample of the rows can grow.
  bool can_widen() const;

  Trial constant(const Runner& runner) const;
  /// Each recent miss makes the search more thorough.
  Trial grown(Trial trial, Index terms, Index misses, const Runner& runner);
  Trial widened(Trial trial, const Runner& runner);
  /// Without its weakest term.
  Trial pruned(Trial trial, const Runner& runner) const;
  /// With a curve of fine detail, if the residual has one.
  Trial detailed(Trial trial, const Runner& runner) const;
  /// Without the inputs for which a term shows no evidence.
  Trial thinned(Trial trial, const Runner& runner) const;
  /// Moves to these rows for good. A refit that ends far worse than its start is dropped.
  Trial refitted(Trial trial, Block rows, int rounds, const Runner& runner);

 private:
  Block subsample(Index rows) const;
  double tolerance() const;
  Trial optimised(FitState state, const Effort& effort, const Runner& runner) const;
  Trial with_new_term(const Trial& trial, Index misses, const Runner& runner);

  const Task* task_;
  const Policy* policy_;
  Block train_;
  Random random_;
  Index search_rows_;
  Block rows_;
};

}  // namespace ridgepursuit
