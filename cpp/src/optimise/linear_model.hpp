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
  /// The prior precision of a coefficient, times the dispersion.
  double total_penalty() const { return total_penalty_; }

 private:
  class Problem;

  /// Factorises the inputs' covariance plus this penalty, relative to the curvature.
  void set_relative_penalty(double penalty, const Geometry& geometry, const Runner& runner);

  Objective objective_;

  double total_penalty_ = 0;
  double relative_penalty_ = 0;
  /// R'R is that matrix's inverse.
  Matrix root_;
};

}  // namespace ridgepursuit
