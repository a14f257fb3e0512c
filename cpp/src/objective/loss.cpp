#include "objective/loss.hpp"

#include "base/require.hpp"
#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

using Cells = Eigen::ArrayXXd;

Cells bounded_exp(const Cells& x) { return x.max(-40.0).min(40.0).exp(); }
Cells logistic(const Cells& x) { return (1 + bounded_exp(-x)).inverse(); }
Cells softplus(const Cells& x) { return x.max(0.0) + (1 + bounded_exp(-x.abs())).log(); }

/// Residuals beyond this many of Huber's thresholds are gross. A flexible model would gain so much by
/// reaching one that it would grow a spike, so their loss grows only logarithmically.
constexpr double kGross = 8;
/// Huber's threshold, in robust deviations of the residuals: 95% efficient for Gaussian ones.
constexpr double kHuberThreshold = 1.345;
/// The pinball's kink is rounded over this many of them, which gives it a curvature.
constexpr double kPinballRounding = 0.15;
/// Huber's metric grows only logarithmically beyond this many robust deviations of y.
constexpr double kGrossInMetric = 4;
/// A quantile needs a sort, so it is taken of at most this many rows.
constexpr Index kQuantileRows = 200000;

/// |r| up to `limit`, and a logarithm beyond.
Cells tamed(const Cells& r, double limit) {
  return r.abs().min(limit) + limit * (r.abs().max(limit) / limit).log();
}

Array log_sum_exp(const Cells& eta) {
  const Array top = eta.rowwise().maxCoeff();
  return top + bounded_exp(eta.colwise() - top).rowwise().sum().log();
}

Cells probabilities(const Cells& eta) {
  return eta.cols() == 1 ? logistic(eta) : bounded_exp(eta.colwise() - log_sum_exp(eta));
}

}  // namespace

Link Loss::link() const {
  if (kind_ == LossKind::log_loss) return outputs_ == 1 ? Link::logit : Link::softmax;
  return kind_ == LossKind::poisson || kind_ == LossKind::gamma ? Link::log : Link::identity;
}

void Loss::check(InputMatrix y, const char* name) const {
  require_finite(y, name);
  if (link() == Link::identity) return;
  const auto fail = [&](const char* rule) { require(false, std::string(name) + rule); };
  for (Index i = 0; i < y.rows; ++i) {
    double total = 0;
    for (Index k = 0; k < y.cols; total += y(i, k++)) {
      if (kind_ == LossKind::gamma && y(i, k) <= 0) fail(" must be positive for the gamma loss");
      if (kind_ == LossKind::poisson && y(i, k) < 0) fail(" must be non-negative for the Poisson loss");
      if (kind_ == LossKind::log_loss && (y(i, k) < 0 || y(i, k) > 1))
        fail(" must be in [0, 1] for log loss");
    }
    if (link() == Link::softmax && std::abs(total - 1) > 1e-9)
      fail(" must sum to 1 in each row for log loss");
  }
}

Vector Loss::deviance(const MatrixRef& y, const MatrixRef& eta) const {
  const auto target = y.array();
  const auto r = target - eta.array();
  switch (kind_) {
    case LossKind::squared_error:
      return outputs_ == 1 ? Vector(r.col(0).square()) : Vector(r.square().rowwise().sum());
    case LossKind::huber:
      return (r.abs().min(width_) * (2 * tamed(r, kGross * width_) - r.abs().min(width_))).rowwise().sum();
    case LossKind::quantile:
      return 2 * (quantile_ * r + width_ * softplus(r / -width_)).rowwise().sum();
    case LossKind::poisson:
      return 2 * (target * (target.max(1e-300).log() - eta.array() - 1) + bounded_exp(eta))
                     .max(0.0)
                     .rowwise()
                     .sum();
    case LossKind::gamma:
      return 2 * (target * bounded_exp(-eta) - target.log() + eta.array() - 1).max(0.0).rowwise().sum();
    case LossKind::log_loss:
      break;
  }
  const Array normaliser = outputs_ == 1 ? Array(softplus(eta)) : log_sum_exp(eta);
  return 2 * (normaliser - (target * eta.array()).rowwise().sum());
}

Matrix Loss::pull(const MatrixRef& y, const MatrixRef& eta) const {
  const auto r = y.array() - eta.array();
  switch (kind_) {
    case LossKind::squared_error:
      return r;
    case LossKind::huber:
      return r * curvature(y, eta).array();
    case LossKind::quantile:
      return quantile_ - logistic(r / -width_);
    case LossKind::poisson:
      return y.array() - bounded_exp(eta);
    case LossKind::gamma:
      return y.array() * bounded_exp(-eta) - 1;
    case LossKind::log_loss:
      break;
  }
  return y.array() - probabilities(eta);
}

Matrix Loss::curvature(const MatrixRef& y, const MatrixRef& eta) const {
  const auto r = y.array() - eta.array();
  switch (kind_) {
    case LossKind::squared_error:
    case LossKind::gamma:
      return Matrix::Ones(y.rows(), y.cols());
    case LossKind::huber:
      return width_ / r.abs().max(width_) * (kGross * width_) / r.abs().max(kGross * width_);
    case LossKind::quantile: {
      // Few rows are near the kink, so their curvature is averaged with its mean over all rows.
      const Cells below = logistic(r / -width_);
      return (below * (1 - below) / width_ + density_) / 2;
    }
    case LossKind::poisson:
      return bounded_exp(eta);
    case LossKind::log_loss:
      break;
  }
  const Cells p = probabilities(eta);
  return outputs_ == 1 ? Cells(p * (1 - p) + 1e-12) : p;
}

Vector Loss::metric(const MatrixRef& y, const MatrixRef& eta) const {
  const auto r = y.array() - eta.array();
  if (kind_ == LossKind::huber) return tamed(r, kGrossInMetric).rowwise().mean();
  if (kind_ == LossKind::quantile) return (quantile_ * r).max((quantile_ - 1) * r).rowwise().mean();
  return deviance(y, eta) * metric_per_deviance();
}

void Loss::adapt(const MatrixRef& y, const MatrixRef& eta, const VectorRef& row_weights) {
  if (!adapts()) return;
  const Index rows = std::min(eta.rows(), kAdaptRows);
  const Vector r = (y.topRows(rows) - eta.topRows(rows)).reshaped();
  const Vector weights = row_weights.head(rows).replicate(y.cols(), 1);
  const double center = kind_ == LossKind::huber ? 0 : weighted_quantile(r, weights, 0.5);
  const double deviation = std::max(robust_deviation(r.array() - center, weights), 1e-13);
  width_ = (kind_ == LossKind::huber ? kHuberThreshold : kPinballRounding) * deviation;
  const Array below = logistic(r / -width_);
  density_ =
      std::max((weights.array() * below * (1 - below)).sum() / weights.sum() / width_, 1e-3 / deviation);
}

Vector Loss::constant(const MatrixRef& y, const VectorRef& weights) const {
  if (adapts()) {
    const Index rows = std::min(y.rows(), kQuantileRows);
    return Vector::NullaryExpr(y.cols(), [&](Index k) {
      return weighted_quantile(y.col(k).head(rows), weights.head(rows),
                               kind_ == LossKind::huber ? 0.5 : quantile_);
    });
  }
  const Array mean = cross(y, weights) / weights.sum();
  if (link() == Link::identity) return mean;
  const Array logarithm = mean.max(1e-9).log();
  return link() == Link::logit ? Array(logarithm - (1 - mean).max(1e-9).log()) : logarithm;
}

}  // namespace ridgepursuit
