#pragma once

#include "data/learn_scaling.hpp"
#include "objective/loss.hpp"
#include "objective/objective_policy.hpp"

namespace ridgepursuit {

/// A weighted least-squares problem for one more term.
struct Target {
  Block rows;
  Vector residual;
  Vector weights;
  /// The sum that a relaxed step shrinks; empty otherwise.
  Vector fitted = {};

  bool is_relaxed() const { return fitted.size() > 0; }
  Target head(Index size) const;
};

/// A loss, with every answer that fitting needs and that differs between losses.
class Objective : public Loss {
 public:
  Objective(const Options& options, Index outputs, const ObjectivePolicy& policy)
      : Loss(options.loss, options.quantile, outputs), policy_(&policy) {}

  bool is_least_squares() const { return kind() == LossKind::squared_error; }
  bool has_log_link() const { return link() == Link::log; }
  ResponseUnits response_units() const;
  /// The metric in the units of y, over the standardised one.
  double metric_unit(const Scaling& scaling) const;
  /// A standardised metric below this is rounding error.
  double negligible_metric() const { return is_least_squares() ? 1e-24 : 1e-12; }

  /// The reweighted least-squares problem at link values eta, along `loadings`.
  Target working_target(Block rows, const Matrix& eta, const Vector& loadings) const;
  /// The rows of a Jacobian for output k are derivatives of mix . eta, where the mixes' outer products add up
  /// to each row's weighted curvature.
  Matrix output_mix(const Matrix& curvature, const VectorRef& weights, Index k) const;
  int step_halvings() const { return is_least_squares() ? 0 : policy_->step_halvings; }

  /// The independent responses in a row.
  double responses() const { return link() == Link::softmax ? 1 : real(outputs()); }
  bool estimates_dispersion() const { return kind() != LossKind::log_loss; }
  /// From weighted sums over the rows, of which the fit has used a share `used` of the freedom.
  double dispersion(double squared_pulls, double curvature, double used) const;
  /// The deviance that one degree of freedom fits, over that of one response.
  double leverage(double dispersion, double unused, double mean_deviance) const;

  /// Whether a constant shift can make the fit cover a share of the rows, and that shift at link values eta.
  bool calibrates() const { return kind() == LossKind::quantile; }
  Vector calibration(Block rows, const Matrix& eta) const { return constant(rows.y() - eta, rows.weights()); }

 private:
  const ObjectivePolicy* policy_;
};

}  // namespace ridgepursuit
