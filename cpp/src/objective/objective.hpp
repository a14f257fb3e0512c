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

/// Sums over rows whose ratio is the dispersion, before it is corrected for the fit's freedom.
struct NoiseSums {
  double scatter = 0;
  double curvature = 0;

  NoiseSums& operator+=(const NoiseSums& other) {
    return *this = {scatter + other.scatter, curvature + other.curvature};
  }
};

/// A loss, with every answer that fitting needs and that differs between losses.
class Objective : public Loss {
 public:
  Objective(const Options& options, Index outputs, const ObjectivePolicy& policy)
      : Loss(options.loss, options.quantile, outputs), policy_(&policy) {}

  bool is_least_squares() const { return kind() == LossKind::squared_error; }
  bool has_log_link() const { return link() == Link::log; }
  ResponseUnits response_units() const;
  /// Learns the units and the range of the standardised responses.
  void measure_responses(Block rows);
  /// The reported metric in the units of y, over the standardised one.
  double metric_unit() const { return metric_unit_; }
  /// Several responses are standardised apart, and their metrics are reported in their own units.
  bool has_several_units() const { return output_shares_.size() > 0; }
  Vector reported_metric(const MatrixRef& y, const MatrixRef& eta) const;
  /// Under a log link, predictions stay near the range of y. The limits are 2 by outputs.
  const Matrix& link_limits() const { return link_limits_; }
  Matrix bounded(Matrix eta) const;
  /// A standardised metric below this is rounding error.
  double negligible_metric() const { return is_least_squares() ? 1e-24 : 1e-12; }

  /// The reweighted least-squares problem at link values eta, along `loadings`.
  Target working_target(Block rows, const Matrix& eta, const Vector& loadings) const;
  /// A row has this many rows of the Jacobian: derivatives of mix . eta, where the mixes' outer products add
  /// up to the row's weighted curvature. With many classes they do so on average, and cost no more than a few
  /// do.
  Index mixes() const {
    return link() == Link::softmax ? std::min(outputs() - 1, policy_->most_class_mixes) : outputs();
  }
  Matrix output_mix(const Matrix& curvature, Block rows, Index k) const;
  /// Half the deviance's second derivative by each output alone.
  Matrix diagonal_curvature(const MatrixRef& y, const MatrixRef& eta) const;

  /// The independent responses in a row.
  double responses() const { return link() == Link::softmax ? 1 : real(outputs()); }
  NoiseSums noise_sums(Block rows, const MatrixRef& eta, const Matrix& pulls) const;
  /// The variance of the deviance's gradient over its curvature, which allows for uneven weights. The fit has
  /// used a share `used` of the responses' freedom.
  double dispersion(const NoiseSums& sums, double used) const;
  /// The deviance that one degree of freedom fits, over that of one response.
  double leverage(double dispersion, double mean_deviance) const;

  /// Whether a fit can leave its intercept off its best value, and the shift that takes it there from eta.
  bool needs_balancing() const { return !is_least_squares() && kind() != LossKind::huber; }
  Vector best_shift(Block rows, const Matrix& eta, const Runner& runner) const;

  /// The length, at most 1, at which start + length change has the least loss.
  double best_length(const MatrixRef& y, const Matrix& start, const Matrix& change,
                     const VectorRef& weights) const;

 private:
  const ObjectivePolicy* policy_;
  double metric_unit_ = 1;
  Vector output_shares_;
  Matrix link_limits_;
};

}  // namespace ridgepursuit
