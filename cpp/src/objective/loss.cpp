#include "objective/loss.hpp"

#include "base/require.hpp"
#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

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

// Plain loops, because each of Eigen's expressions takes long to compile, and this file is compiled for
// every CPU level.

/// The matrix of cell(i, k), in the shape of `like`.
template <class Cell>
Matrix each_cell(const MatrixRef& like, const Cell& cell) {
  Matrix cells(like.rows(), like.cols());
  for (Index k = 0; k < like.cols(); ++k) {
    double* __restrict const out = cells.data() + k * like.rows();
    for (Index i = 0, rows = like.rows(); i < rows; ++i) out[i] = cell(i, k);
  }
  return cells;
}

/// Its sums over each row, times `factor`.
template <class Cell>
Vector row_sums(const MatrixRef& like, double factor, const Cell& cell) {
  Vector sums = Vector::Zero(like.rows());
  double* __restrict const out = sums.data();
  for (Index k = 0; k < like.cols(); ++k) {
    for (Index i = 0, rows = like.rows(); i < rows; ++i) out[i] += factor * cell(i, k);
  }
  return sums;
}

Matrix log_of(Matrix x) {
  x.array() = x.array().log();
  return x;
}

/// The exponent is bounded, so that nothing overflows.
Matrix exp_of(const MatrixRef& x, double factor = 1) {
  Matrix values =
      each_cell(x, [&](Index i, Index k) { return std::min(std::max(factor * x(i, k), -40.0), 40.0); });
  values.array() = values.array().exp();
  return values;
}

Matrix logistic(const MatrixRef& x) {
  const Matrix odds_against = exp_of(x, -1);
  return each_cell(x, [&](Index i, Index k) { return 1 / (1 + odds_against(i, k)); });
}

Matrix softplus(const MatrixRef& x) {
  const Matrix small = exp_of(each_cell(x, [&](Index i, Index k) { return std::abs(x(i, k)); }), -1);
  const Matrix rest = log_of(each_cell(x, [&](Index i, Index k) { return 1 + small(i, k); }));
  return each_cell(x, [&](Index i, Index k) { return std::max(x(i, k), 0.0) + rest(i, k); });
}

Matrix residuals(const MatrixRef& y, const MatrixRef& eta, double unit = 1) {
  return each_cell(y, [&, factor = 1 / unit](Index i, Index k) { return factor * (y(i, k) - eta(i, k)); });
}

/// |r| up to `limit`, and a logarithm beyond.
Matrix tamed(const Matrix& r, double limit) {
  const Matrix beyond =
      log_of(each_cell(r, [&](Index i, Index k) { return std::max(std::abs(r(i, k)), limit) / limit; }));
  return each_cell(
      r, [&](Index i, Index k) { return std::min(std::abs(r(i, k)), limit) + limit * beyond(i, k); });
}

/// exp(eta - top), where `top` receives each row's largest.
Matrix relative_exp(const MatrixRef& eta, Vector& top) {
  top.setConstant(eta.rows(), -kInfinity);
  for (Index k = 0; k < eta.cols(); ++k) {
    for (Index i = 0; i < eta.rows(); ++i) top[i] = std::max(top[i], eta(i, k));
  }
  return exp_of(each_cell(eta, [&](Index i, Index k) { return eta(i, k) - top[i]; }));
}

Vector totals(const Matrix& x) {
  return row_sums(x, 1, [&](Index i, Index k) { return x(i, k); });
}

Matrix log_sum_exp(const MatrixRef& eta) {
  Vector top;
  const Matrix rest = log_of(totals(relative_exp(eta, top)));
  return each_cell(rest, [&](Index i, Index) { return top[i] + rest(i, 0); });
}

Matrix probabilities(const MatrixRef& eta) {
  if (eta.cols() == 1) return logistic(eta);
  Vector top;
  const Matrix odds = relative_exp(eta, top);
  const Vector sums = totals(odds);
  return each_cell(eta, [&](Index i, Index k) { return odds(i, k) / sums[i]; });
}

Vector huber_deviance(const Matrix& r, double threshold) {
  const Matrix size = tamed(r, kGross * threshold);
  return row_sums(r, 1, [&](Index i, Index k) {
    const double inner = std::min(std::abs(r(i, k)), threshold);
    return inner * (2 * size(i, k) - inner);
  });
}

Vector poisson_deviance(const MatrixRef& y, const MatrixRef& eta) {
  const Matrix log_y = log_of(each_cell(y, [&](Index i, Index k) { return std::max(y(i, k), 1e-300); }));
  const Matrix mean = exp_of(eta);
  return row_sums(y, 2, [&](Index i, Index k) {
    return std::max(y(i, k) * (log_y(i, k) - eta(i, k) - 1) + mean(i, k), 0.0);
  });
}

Vector gamma_deviance(const MatrixRef& y, const MatrixRef& eta) {
  const Matrix log_y = log_of(y);
  const Matrix inverse = exp_of(eta, -1);
  return row_sums(y, 2, [&](Index i, Index k) {
    return std::max(y(i, k) * inverse(i, k) - log_y(i, k) + eta(i, k) - 1, 0.0);
  });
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
  switch (kind_) {
    case LossKind::squared_error:
      return row_sums(y, 1, [&](Index i, Index k) { return square(y(i, k) - eta(i, k)); });
    case LossKind::huber:
      return huber_deviance(residuals(y, eta), width_);
    case LossKind::quantile: {
      const Matrix rounded = softplus(residuals(y, eta, -width_));
      return row_sums(
          y, 2, [&](Index i, Index k) { return quantile_ * (y(i, k) - eta(i, k)) + width_ * rounded(i, k); });
    }
    case LossKind::poisson:
      return poisson_deviance(y, eta);
    case LossKind::gamma:
      return gamma_deviance(y, eta);
    case LossKind::log_loss:
      break;
  }
  const Matrix normaliser = outputs_ == 1 ? softplus(eta) : log_sum_exp(eta);
  const Vector given = row_sums(y, 1, [&](Index i, Index k) { return y(i, k) * eta(i, k); });
  return row_sums(normaliser, 2, [&](Index i, Index) { return normaliser(i, 0) - given[i]; });
}

Matrix Loss::pull(const MatrixRef& y, const MatrixRef& eta) const {
  switch (kind_) {
    case LossKind::squared_error:
      return residuals(y, eta);
    case LossKind::huber: {
      const Matrix weight = curvature(y, eta);
      return each_cell(y, [&](Index i, Index k) { return (y(i, k) - eta(i, k)) * weight(i, k); });
    }
    case LossKind::quantile: {
      const Matrix below = logistic(residuals(y, eta, -width_));
      return each_cell(y, [&](Index i, Index k) { return quantile_ - below(i, k); });
    }
    case LossKind::poisson:
      return residuals(y, exp_of(eta));
    case LossKind::gamma: {
      const Matrix inverse = exp_of(eta, -1);
      return each_cell(y, [&](Index i, Index k) { return y(i, k) * inverse(i, k) - 1; });
    }
    case LossKind::log_loss:
      break;
  }
  return residuals(y, probabilities(eta));
}

Matrix Loss::curvature(const MatrixRef& y, const MatrixRef& eta) const {
  switch (kind_) {
    case LossKind::squared_error:
    case LossKind::gamma:
      return each_cell(y, [](Index, Index) { return 1.0; });
    case LossKind::huber:
      return each_cell(y, [&, width = width_](Index i, Index k) {
        const double size = std::abs(y(i, k) - eta(i, k));
        return width / std::max(size, width) * (kGross * width) / std::max(size, kGross * width);
      });
    case LossKind::quantile: {
      // Few rows are near the kink, so their curvature is averaged with its mean over all rows.
      const Matrix below = logistic(residuals(y, eta, -width_));
      return each_cell(
          y, [&](Index i, Index k) { return (below(i, k) * (1 - below(i, k)) / width_ + density_) / 2; });
    }
    case LossKind::poisson:
      return exp_of(eta);
    case LossKind::log_loss:
      break;
  }
  Matrix p = probabilities(eta);
  if (outputs_ > 1) return p;
  return each_cell(y, [&](Index i, Index k) { return p(i, k) * (1 - p(i, k)) + 1e-12; });
}

Vector Loss::metric(const MatrixRef& y, const MatrixRef& eta) const {
  const double share = 1 / real(y.cols());
  if (kind_ == LossKind::quantile) {
    return row_sums(y, share, [&](Index i, Index k) {
      const double r = y(i, k) - eta(i, k);
      return std::max(quantile_ * r, (quantile_ - 1) * r);
    });
  }
  Vector losses = adapts() ? totals(tamed(residuals(y, eta), kGrossInMetric)) : deviance(y, eta);
  losses *= metric_per_deviance();
  return losses;
}

void Loss::adapt(const MatrixRef& y, const MatrixRef& eta, const VectorRef& row_weights) {
  if (!adapts()) return;
  const Index rows = std::min(eta.rows(), kAdaptRows);
  Vector r(rows * y.cols());
  Vector weights(r.size());
  for (Index k = 0; k < y.cols(); ++k) {
    for (Index i = 0; i < rows; ++i) {
      r[k * rows + i] = y(i, k) - eta(i, k);
      weights[k * rows + i] = row_weights[i];
    }
  }
  const double center = kind_ == LossKind::huber ? 0 : weighted_quantile(r, weights, 0.5);
  const double deviation = std::max(robust_deviation(r, center, weights), 1e-13);
  width_ = (kind_ == LossKind::huber ? kHuberThreshold : kPinballRounding) * deviation;
  const Matrix below = logistic(each_cell(r, [&](Index i, Index) { return r[i] / -width_; }));
  const Vector densities =
      row_sums(r, 1 / width_, [&](Index i, Index) { return below(i, 0) * (1 - below(i, 0)); });
  density_ = std::max(dot(densities, weights) / weights.sum(), 1e-3 / deviation);
}

Vector Loss::constant(const MatrixRef& y, const VectorRef& weights) const {
  Vector best(y.cols());
  for (Index k = 0; k < y.cols(); ++k) {
    if (adapts()) {
      const Index rows = std::min(y.rows(), kQuantileRows);
      best[k] = weighted_quantile(y.col(k).head(rows), weights.head(rows),
                                  kind_ == LossKind::huber ? 0.5 : quantile_);
      continue;
    }
    const double mean = dot(y.col(k), weights) / weights.sum();
    best[k] = link() == Link::identity ? mean : std::log(std::max(mean, 1e-9));
    if (link() == Link::logit) best[k] -= std::log(std::max(1 - mean, 1e-9));
  }
  return best;
}

}  // namespace ridgepursuit
