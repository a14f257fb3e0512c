#pragma once

#include "base/random.hpp"
#include "optimise/wide_directions.hpp"

namespace ridgepursuit {

/// All directions, curves and loadings of a state, as one problem for `minimise`.
class JointProblem {
 public:
  /// `offset` is the sum of the terms that are held fixed; it may be empty.
  JointProblem(FitState state, Block rows, Matrix offset, const Runner& runner);

  double objective() const { return sums_.deviance + state_.penalty(); }
  double deviance() const { return sums_.deviance; }
  void linearise();
  double attempt(double damping);
  void accept();

  /// Re-estimates the priors and the dispersion, from the last linearisation.
  /// `other_freedom` is what the fixed terms have used.
  void update_evidence(double other_freedom);
  /// Stores draws from the posterior about the current point.
  void draw_posterior(Random& random);

  const FitState& state() const { return state_; }

 private:
  const SolverPolicy& policy() const { return *state_.policy; }
  void add_prior(Index m);
  Vector input_evidence(Index m);
  Vector damped_step(double damping) const;
  /// Each direction's Hessian as a multiple of the inputs' covariance.
  const Vector& direction_curvatures();
  void form_gram(Layout layout);
  void form_hessian();
  FitState moved(const Vector& step) const;
  /// A root R of the posterior covariance, R'R; empty if there is none.
  const Matrix& posterior_root();

  FitState state_;
  Block rows_;
  Matrix offset_;

  const Runner* runner_;
  Layout layout_;
  RowSums sums_;
  Matrix gram_;
  bool gram_is_single_ = false;
  /// These two last until the next evidence update.
  Vector curvatures_;
  std::optional<WideDirections> wide_;
  Matrix hessian_;
  Matrix root_;
  Vector descent_;
  Vector shortened_;
  /// The last step tried; once it is accepted, the point before it.
  FitState trial_;
  RowSums trial_sums_;
};

}  // namespace ridgepursuit
