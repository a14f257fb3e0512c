#include "data/scaling.hpp"

#include "data/fences.hpp"
#include "data/linear_fit.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kScalingRows = 4096;

struct Moments {
  double mean = 0;
  double deviation = 0;
};

/// Of the values clipped to [low, high]; safe from overflow and from offsets.
Moments moments(const VectorRef& values, const VectorRef& weights, double low, double high) {
  const double half = high / 2 - low / 2;
  if (half <= 2e-16 * std::max(std::abs(low), std::abs(high)) || half < 1e-300) return {low, 0};
  const double middle = low + half;
  const auto unit = (values.array().max(low).min(high) - middle) * (1 / half);
  const double total = weights.sum();
  const double mean = (weights.array() * unit).sum() / total;
  const double variance = (weights.array() * (unit - mean).square()).sum() / total;
  return {middle + half * mean, half * std::max(std::sqrt(variance), 1e-8)};
}

void set_units(Scaling& scaling, Index j, const VectorRef& column, const VectorRef& weights) {
  const double low = std::max(scaling.seen_low[j], scaling.clip_low[j]);
  const double high = std::min(scaling.seen_high[j], scaling.clip_high[j]);
  const Moments found = moments(column, weights, low, high);
  scaling.center[j] = found.mean;
  scaling.scale[j] = found.deviation > 0 ? found.deviation : 1;
  if (found.deviation == 0) {
    scaling.clip_low[j] = scaling.clip_high[j] = low;
  } else {
    // The tiny deviation of a rare dummy, or of a column that is mostly one value, would let a few rows carry
    // a huge effect.
    const bool is_dummy = (column.array() == low || column.array() == high).all();
    scaling.scale[j] = std::max(found.deviation, (is_dummy ? 1 : 0.1) * (high / 2 - low / 2));
  }
}

/// A side is clipped only if it has a value beyond three times the usual reach, and then no tamer value is.
void set_fences(Scaling& scaling, Index j, const VectorRef& column) {
  const Index n = std::min(column.size(), kFenceRows);
  const Fences near = find_fences(n, [&](Index rank) { return order_statistic(column.head(n), rank); });
  const double extra = (near.high / 3 - near.low / 3) * 2;
  const auto values = column.array();
  if (scaling.seen_low[j] < near.low - extra) {
    scaling.clip_low[j] = (values >= near.low - extra).select(values.min(near.low), near.low).minCoeff();
  }
  if (scaling.seen_high[j] > near.high + extra) {
    scaling.clip_high[j] = (values <= near.high + extra).select(values.max(near.high), near.high).maxCoeff();
  }
}

/// Drops the fences of columns whose far values the response follows.
void test_fences(Scaling& scaling, const MatrixRef& x, const MatrixRef& raw_y, const VectorRef& weights,
                 Link link, const Runner& runner) {
  const auto is_fenced = [&](Index j) {
    return scaling.clip_low[j] < scaling.clip_high[j] &&
           (scaling.clip_low[j] > scaling.seen_low[j] || scaling.clip_high[j] < scaling.seen_high[j]);
  };
  const auto excess = [&](Index i, Index j) {
    return (x(i, j) - std::clamp(x(i, j), scaling.clip_low[j], scaling.clip_high[j])) / scaling.scale[j];
  };
  std::vector<Index> fenced;
  for (Index j = 0; j < x.cols(); ++j) {
    if (is_fenced(j)) fenced.push_back(j);
  }
  if (fenced.empty()) return;
  const Index n = std::min(x.rows(), std::max(kScalingRows, 10 * x.cols()));
  Vector tame = weights.head(n);
  for (const Index j : fenced) {
    for (Index i = 0; i < n; ++i) tame[i] *= excess(i, j) == 0 ? 1 : 0;
  }
  if (tame.sum() == 0) return;
  const auto response = [&](Index first, Index rows) {
    Matrix y = raw_y.middleRows(first, rows);
    standardise_response(scaling, link, y);
    return y;
  };
  const LinearFit line(scaling.standardised(matrix_view(x.topRows(n))), response(0, n), tame, runner);
  std::vector<Index> real_tails;
  for (const Index j : fenced) {
    runner.poll();
    double gain = 0;
    for (Index i = 0, far_rows = 0; i < x.rows() && far_rows < kScalingRows; ++i) {
      if (x(i, j) >= scaling.clip_low[j] && x(i, j) <= scaling.clip_high[j]) continue;
      ++far_rows;
      const Vector z = scaling.standardised(matrix_view(x.middleRows(i, 1))).transpose() - line.z_mean;
      const Vector error = response(i, 1).transpose() - line.y_mean - cross(line.coefficients, z);
      const Vector change = excess(i, j) * line.coefficients.row(j).transpose();
      gain += weights[i] * (error.norm() - (error - change).norm() - 0.25 * change.norm());
    }
    if (gain > 0) real_tails.push_back(j);
  }
  scaling.has_real_tails = !real_tails.empty();
  for (const Index j : real_tails) {
    scaling.clip_low[j] = -kInfinity;
    scaling.clip_high[j] = kInfinity;
    set_units(scaling, j, x.col(j), weights);
  }
}

void set_response_units(Scaling& scaling, const MatrixRef& y, const VectorRef& weights, const Loss& loss) {
  scaling.y_center = Vector::Zero(y.cols());
  scaling.y_scale = Vector::Ones(y.cols());
  for (Index k = 0; k < y.cols() && loss.kind() != LossKind::log_loss; ++k) {
    Moments found = moments(y.col(k), weights, y.col(k).minCoeff(), y.col(k).maxCoeff());
    if (loss.link() == Link::log) {
      scaling.y_center[k] = found.mean > 0 ? std::log(found.mean) : 0;
      continue;
    }
    if (loss.adapts() && found.deviation > 0) {
      const Vector head = y.col(k).head(std::min(y.rows(), kScalingRows));
      const double center = weighted_quantile(head, weights.head(head.size()), 0.5);
      const double deviation = robust_deviation(head.array() - center, weights.head(head.size()));
      if (deviation > 0) found = {center, deviation};
    }
    scaling.y_center[k] = found.mean;
    scaling.y_scale[k] = found.deviation > 0 ? found.deviation : 1;
  }
}

}  // namespace

Scaling learn_scaling(const MatrixRef& x, const MatrixRef& y, const VectorRef& weights, const Loss& loss,
                      double margin, const Runner& runner) {
  const Index d = x.cols();
  Scaling scaling{Vector(d),
                  Vector(d),
                  Vector::Constant(d, -kInfinity),
                  Vector::Constant(d, kInfinity),
                  Vector(d),
                  Vector(d),
                  {},
                  {}};
  set_response_units(scaling, y, weights, loss);
  runner.for_each(d, real(x.size()) + 2e4 * real(d), [&](Index j) {
    scaling.seen_low[j] = x.col(j).minCoeff();
    scaling.seen_high[j] = x.col(j).maxCoeff();
    set_fences(scaling, j, x.col(j));
    set_units(scaling, j, x.col(j), weights);
  });
  test_fences(scaling, x, y, weights, loss.link(), runner);
  for (Index j = 0; j < d; ++j) {
    const double low = std::max(scaling.seen_low[j], scaling.clip_low[j]);
    const double high = std::min(scaling.seen_high[j], scaling.clip_high[j]);
    if (low >= high) continue;
    scaling.clip_low[j] = std::max(scaling.clip_low[j], low - margin * (high - low));
    scaling.clip_high[j] = std::min(scaling.clip_high[j], high + margin * (high - low));
  }
  return scaling;
}

void standardise_response(const Scaling& scaling, Link link, Eigen::Ref<Matrix> y) {
  for (Index k = 0; k < y.cols(); ++k) {
    if (link == Link::log) {
      y.col(k) /= std::exp(scaling.y_center[k]);
    } else {
      y.col(k) = (y.col(k).array() - scaling.y_center[k]) / scaling.y_scale[k];
    }
  }
}

}  // namespace ridgepursuit
