#pragma once

#include "base/indexing.hpp"
#include "optimise/term_spec.hpp"

namespace ridgepursuit {

/// A term of a joint fit, with its Gaussian prior.
struct Ridge {
  SpecPointer spec;
  Term term;
  /// The inputs that its directions may use, and the prior precision of each.
  std::vector<Index> support;
  Vector precisions;
  /// The quadratic forms in its coefficients, and the prior's weight on each.
  std::shared_ptr<const std::vector<Matrix>> penalties;
  Vector strengths;
  /// A spline's variance over the rows as such a form, and the weight on it.
  std::shared_ptr<const Matrix> variance_form;
  double variance_strength = 0;
  /// The false discovery rate at which inputs join and leave the support; 0 if they never do.
  double false_share = 0;

  /// Effective degrees of freedom, and the rise in the objective were the term removed.
  double direction_freedom = 0;
  double curve_freedom = 0;
  double removal_cost = 0;
  /// For every input, the squared z-score of its weight with all else fixed; empty if it is out of date.
  Vector input_evidence;

  Shape& shape() { return term.inside.shape; }
  const Shape& shape() const { return term.inside.shape; }
  Matrix coefficient_precision() const;
  bool is_wide() const { return spec->is_wide(support); }
  /// For every input, the sum of its squared weights.
  Array squared_weights() const;
};

/// An atom's penalties: the squares of its amplitude and of its shift.
std::shared_ptr<const std::vector<Matrix>> atom_penalties();

/// The state of a joint fit: it minimises deviance + dispersion * (the priors' quadratic forms).
struct FitState {
  Objective objective;
  const SolverPolicy* policy;
  Vector intercept;
  std::vector<Ridge> ridges = {};
  double dispersion = 1;
  Matrix intercept_draws = {};
  /// Rows that weigh so much in J'J that no subsample can stand for them.
  std::vector<Index> rare_rows = {};
  /// See price_cancelling.
  double variance_price = 0;

  bool is_nearly_exact() const { return dispersion < policy->nearly_exact_dispersion; }
  std::vector<Term> terms() const;
  double freedom() const;
  double penalty() const;
};

/// The intercept plus the sum of the terms.
Matrix link_values(const FitState& state, Block rows, const Runner& runner);

}  // namespace ridgepursuit
