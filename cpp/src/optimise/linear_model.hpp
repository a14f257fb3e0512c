#pragma once

#include "data/row_source.hpp"
#include "objective/objective.hpp"

namespace ridgepursuit {

/// A generalised linear model: it minimises the total deviance + penalty |coefficients|^2.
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
  LinearSolver(Block rows, Objective objective, const Runner& runner);

  /// The model of other rows. It keeps no trace of the first ones but the prior.
  LinearModel fit(Block rows, const Runner& runner) const;
  /// The same with another total penalty.
  LinearSolver with_penalty(double total, const Runner& runner) const;
  /// Whether a fold may have fewer rows than inputs.
  bool is_wide() const { return geometry_->inputs_per_row > 0.7; }
  /// A line with this total penalty would explain five times as much as the noise does.
  double noticeable_penalty() const { return geometry_->inputs_per_row * first_information_ / 5; }
  /// The degrees of freedom of one output's coefficients.
  double freedom() const {
    return std::max(real(root_.rows()) - relative_penalty_ * root_.squaredNorm(), 1e-12);
  }
  /// The prior precision of a coefficient, times the dispersion.
  double total_penalty() const { return total_penalty_; }

 private:
  class Problem;

  /// Factorises `products_` plus the penalty over this curvature, unless that has hardly changed.
  void follow(double information, const Runner& runner);

  Objective objective_;
  const Geometry* geometry_;
  /// The inputs' covariance; with more inputs than rows, the smaller matrix of rows that has its eigenvalues.
  Matrix products_;

  /// The deviance's curvature along a constant, at the constant model.
  double first_information_ = 0;
  double total_penalty_ = 0;
  double relative_penalty_ = 0;
  /// R'R is the inverse of the factorised matrix.
  Matrix root_;
};

}  // namespace ridgepursuit
