#include "base/statistics.hpp"

#include <cmath>

namespace ridgepursuit {

double order_statistic(Vector values, Index rank) {
  std::nth_element(values.data(), values.data() + rank, values.data() + values.size());
  return values[rank];
}

double weighted_quantile(const VectorRef& values, const VectorRef& weights, double level) {
  if (weights.minCoeff() == weights.maxCoeff()) {
    return order_statistic(values,
                           std::min(static_cast<Index>(level * real(values.size())), values.size() - 1));
  }
  double below = level * weights.sum();
  for (const Index i : ascending(values)) {
    below -= weights[i];
    if (below < 0) return values[i];
  }
  return values.maxCoeff();
}

double robust_deviation(const VectorRef& values, double center, const VectorRef& weights) {
  constexpr double kGaussianDeviationPerMedian = 1.4826;
  // The median distance is nil when most responses tie; a share of a high quantile then keeps the scale
  // alive.
  constexpr double kHighLevel = 0.9;
  constexpr double kShareOfHigh = 0.05;
  const Vector distance = (values.array() - center).abs();
  const double typical = weighted_quantile(distance, weights, 0.5);
  const double high = weighted_quantile(distance, weights, kHighLevel);
  return kGaussianDeviationPerMedian *
         (high > 0 ? std::max(typical, kShareOfHigh * high) : distance.dot(weights) / weights.sum());
}

double effective_count(const VectorRef& sizes) { return square(sizes.sum()) / (dot(sizes, sizes) + 1e-300); }

Vector sums_by_label(const VectorRef& values, const std::vector<Index>& labels) {
  Vector sums = Vector::Zero(*std::max_element(labels.begin(), labels.end()) + 1);
  for (Index i = 0; i < values.size(); ++i) sums[labels[i]] += values[i];
  return sums;
}

double normal_quantile(double level) {
  double at = 0;
  for (int bit = 3; bit > -50; --bit)
    at += std::ldexp(std::erfc(-at / std::sqrt(2.0)) < 2 * level ? 1 : -1, bit);
  return at;
}

std::vector<Index> ascending(const VectorRef& keys) {
  std::vector<Index> order = indices(keys.size());
  const auto key = [&](Index i) { return std::pair(std::isnan(keys[i]) ? kInfinity : keys[i], i); };
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return key(a) < key(b); });
  return order;
}

}  // namespace ridgepursuit
