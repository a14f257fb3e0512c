#pragma once

#include "ridges/dictionary.hpp"
#include "solvers/wide_directions.hpp"
#include "support/random.hpp"

namespace ridgepursuit {

/// All directions, curves and loadings of an expansion, as one problem for `minimise`.
class JointProblem {
 public:
  /// `offset` is the sum of the terms that are held fixed; it may be empty.
  JointProblem(Expansion expansion, Rows rows, Matrix offset, const Dictionary& dictionary,
               const Runner& runner);

  double objective() const { return sums_.deviance + expansion_.penalty(); }
  double deviance() const { return sums_.deviance; }
  void linearise();
  double attempt(double damping);
  void accept();

  /// Re-estimates the priors and the dispersion, from the last linearisation.
  /// `other_freedom` is what the fixed terms have used.
  void update_evidence(double other_freedom);
  /// Stores draws from the posterior about the current point.
  void draw_posterior(Random& random);

  const Expansion& expansion() const { return expansion_; }

 private:
  void add_prior(Index m);
  Vector input_evidence(Index m);
  Vector damped_step(double damping) const;
  /// Each direction's Hessian as a multiple of the inputs' covariance.
  const Vector& direction_curvatures();
  void form_gram(Layout layout);
  void form_hessian();
  Expansion moved(const Vector& step) const;
  /// A root R of the posterior covariance, R'R; empty if there is none.
  const Matrix& posterior_root();

  Expansion expansion_;
  Rows rows_;
  Matrix offset_;
  const Dictionary* dictionary_;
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
  Expansion trial_;
  RowSums trial_sums_;
};

}  // namespace ridgepursuit
