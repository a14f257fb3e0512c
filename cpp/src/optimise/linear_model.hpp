#pragma once

#include "data/row_source.hpp"
#include "objective/objective.hpp"

namespace ridgepursuit {

/// A generalised linear model: it minimises mean deviance + penalty |coefficients|^2.
struct LinearModel {
  /// Inputs by outputs.
  Matrix coefficients;
  Vector intercept;
  /// The loss, as it has adapted to the residuals.
  Objective objective;
  double dispersion = 1;

  Matrix link_values(Block rows) const {
    return rows.project(coefficients).rowwise() + intercept.transpose();
  }
};

/// Fits linear models by Newton's method, with one prior on their coefficients.
class LinearSolver {
 public:
  /// Learns the prior from these rows, by MacKay's evidence updates.
  LinearSolver(Block rows, const Objective& objective, const Runner& runner);

  /// The model of other rows. It keeps no trace of the first ones but the prior.
  LinearModel fit(Block rows, const Runner& runner) const;
  /// The same with a penalty this many times stronger, and strong enough to matter.
  LinearSolver stiffened(double factor, const Geometry& geometry, const Runner& runner) const;
  /// The prior precision of a coefficient, times the dispersion.
  double total_penalty() const { return total_penalty_; }

 private:
  class Problem;

  /// Factorises the inputs' covariance plus the penalty over this curvature, unless that has hardly changed.
  void follow(double information, const Geometry& geometry, const Runner& runner);
  /// The degrees of freedom of one output's coefficients.
  double freedom() const {
    return std::max(real(root_.rows()) - relative_penalty_ * root_.squaredNorm(), 1e-12);
  }

  Objective objective_;

  /// The deviance's curvature along a constant, at the constant model.
  double first_information_ = 0;
  double total_penalty_ = 0;
  double relative_penalty_ = 0;
  /// R'R is that matrix's inverse.
  Matrix root_;
};

}  // namespace ridgepursuit
