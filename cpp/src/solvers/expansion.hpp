#pragma once

#include "losses/loss.hpp"
#include "model/term.hpp"

namespace ridgepursuit {

/// A term of a joint fit, with its Gaussian prior.
struct Ridge {
  Term term;
  /// The inputs that its directions may use, and the prior precision of each.
  std::vector<Index> support;
  Vector precisions;
  /// The quadratic forms in its coefficients, and the prior's weight on each.
  std::shared_ptr<const std::vector<Matrix>> penalties;
  Vector strengths;

  /// Effective degrees of freedom, and the rise in the objective were the term removed.
  double direction_freedom = 0;
  double curve_freedom = 0;
  double removal_cost = 0;
  /// For every input, the squared z-score of its weight with all else fixed; empty if it is out of date.
  Vector input_evidence;

  Shape& shape() { return term.inside.shape; }
  const Shape& shape() const { return term.inside.shape; }
  Matrix coefficient_precision() const;
  Index parameters() const {
    return count(support) * term.dims() + shape().coefficients().size() + term.loadings.size();
  }
};

/// An atom's penalties: the squares of its amplitude and of its shift.
std::shared_ptr<const std::vector<Matrix>> atom_penalties();

/// The state of a joint fit: it minimises deviance + dispersion * (the priors' quadratic forms).
struct Expansion {
  Loss loss;
  Vector intercept;
  std::vector<Ridge> ridges = {};
  double dispersion = 1;
  Matrix intercept_draws = {};
  /// How many times the usual subsample these data need for a usable J'J.
  Index gram_oversampling = 1;

  std::vector<Term> terms() const;
  double freedom() const;
  double penalty() const;
};

/// Where each parameter sits in a step. Spline coefficients, whose Jacobian is sparse, come last.
struct Layout {
  struct Slots {
    Index directions, loadings, coefficients;
  };
  explicit Layout(const Expansion& expansion);

  std::vector<Slots> ridges;
  /// A single output has no loadings.
  Index loadings;
  Index intercept = 0;
  Index dense = 0;
  Index size = 0;
};

}  // namespace ridgepursuit
