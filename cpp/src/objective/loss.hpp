#pragma once

#include "base/linalg.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {

/// A loss on a block of rows: responses y and sums of terms eta, both rows by outputs.
/// Fits see it only as a reweighted least-squares problem.
class Loss {
 public:
  Loss(LossKind kind, double quantile, Index outputs) : kind_(kind), quantile_(quantile), outputs_(outputs) {}

  LossKind kind() const { return kind_; }
  double quantile() const { return quantile_; }
  Index outputs() const { return outputs_; }
  Link link() const;
  /// Throws unless y is in the loss's domain.
  void check(InputMatrix y, const char* name) const;

  /// The smooth function that is minimised, per row; for squared error, (y - eta)^2.
  Vector deviance(const MatrixRef& y, const MatrixRef& eta) const;
  /// Minus half the deviance's derivative.
  Matrix pull(const MatrixRef& y, const MatrixRef& eta) const;
  /// Half its second derivative, or a positive stand-in. For softmax these are the probabilities p,
  /// and the second derivative is diag(p) - p p'.
  Matrix curvature(const MatrixRef& y, const MatrixRef& eta) const;
  /// The loss that is reported and that compares sizes. Unlike the deviance, `adapt` does not change it.
  Vector metric(const MatrixRef& y, const MatrixRef& eta) const;
  /// For losses that do not adapt, the metric is this multiple of the deviance.
  double metric_per_deviance() const { return kind_ == LossKind::log_loss ? 0.5 : 1 / real(outputs_); }
  /// A standardised metric, on the scale of a squared error.
  double as_squared(double metric) const { return adapts() ? square(metric) : metric; }

  /// Whether Huber's threshold or the pinball's smoothing follows the residuals.
  bool adapts() const { return kind_ == LossKind::huber || kind_ == LossKind::quantile; }
  /// Only the first kAdaptRows rows are read.
  void adapt(const MatrixRef& y, const MatrixRef& eta, const VectorRef& weights);
  static constexpr Index kAdaptRows = 8192;
  /// The best constant eta.
  Vector constant(const MatrixRef& y, const VectorRef& weights) const;

 private:
  LossKind kind_;
  double quantile_;
  Index outputs_;
  double width_ = 1;
  double density_ = 1;
};

}  // namespace ridgepursuit
