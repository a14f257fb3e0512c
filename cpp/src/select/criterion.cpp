#include "select/criterion.hpp"

#include <cmath>

#include "base/statistics.hpp"

namespace ridgepursuit {

Estimate estimate_mean(const VectorRef& values, const VectorRef& weights, const std::vector<Index>& units) {
  const Vector shares = weights / weights.sum();
  const double mean = dot(shares, values);
  const Vector pulls = shares.array() * (values.array() - mean);
  const auto error = [](const Vector& parts, const Vector& sizes) {
    const double n = effective_count(sizes);
    return n > 1 ? parts.stableNorm() * std::sqrt(n / (n - 1)) : 0;
  };
  const double by_row = error(pulls, shares);
  if (units.empty()) return {mean, by_row};
  return {mean, std::max(by_row, error(sums_by_label(pulls, units), sums_by_label(shares, units)))};
}

Estimate estimate_ratio(const VectorRef& above, const VectorRef& below, const VectorRef& weights,
                        const std::vector<Index>& units) {
  const double bottom = dot(weights, below) / weights.sum();
  const double ratio = dot(weights, above) / weights.sum() / bottom;
  // The delta method: to first order, the ratio moves as this difference does.
  return {ratio, estimate_mean(above - ratio * below, weights, units).error / bottom};
}

double Criterion::corrected_loss(const Evidence& evidence) const {
  const double unused = std::max(1 - evidence.freedom / evidence.responses, policy_->least_unused);
  return evidence.train_loss * (1 + evidence.leverage * (1 / square(unused) - 1));
}

double Criterion::merit(double score, Index terms) const {
  return score * std::exp(real(terms) * policy_->term_cost);
}

}  // namespace ridgepursuit
