#include "fit/band_choice.hpp"

#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

Warp learn_warp(const Vector& projections) {
  // Values level off at this many standard deviations. The two of a dummy are as far apart as a fair coin's.
  constexpr double kSoftClip = 4;
  constexpr double kDummyGap = 2;
  constexpr Index kPieces = 96;
  constexpr double kPi = 3.141592653589793;
  Vector sorted = projections;
  std::sort(sorted.begin(), sorted.end());
  const Index n = sorted.size();
  std::vector<double> knots;
  for (Index k = 0; k <= kPieces; ++k) {
    // Closer in the tails, where the values are far apart.
    const double t = sorted[std::lround(real(n - 1) * square(std::sin(kPi / 2 * real(k) / real(kPieces))))];
    if (knots.empty() || t > knots.back() + 1e-9 * (1 + std::abs(t))) knots.push_back(t);
  }
  if (count(knots) == 1) return {Eigen::Vector2d(0, 1), Eigen::Vector2d::Zero()};
  Warp warp{Eigen::Map<Vector>(knots.data(), count(knots)), Vector::LinSpaced(count(knots), 0, kDummyGap)};
  if (count(knots) == 2) return warp;
  const auto deviation = [&](const Vector& values) {
    return (values.array() - values.mean()).matrix().stableNorm() / std::sqrt(real(n));
  };
  const Array z = (warp.at.array() - sorted.mean()) / deviation(sorted);
  for (Index k = 0; k < z.size(); ++k) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), warp.at[k]);
    const double rank = real((first - sorted.begin()) + (end - sorted.begin()) - n) / real(2 * n);
    warp.values[k] = std::sqrt(12.0) * rank + z[k] / std::hypot(1, z[k] / kSoftClip);
  }
  warp.values /= deviation(sorted.unaryExpr(std::cref(warp)));
  return warp;
}

}  // namespace

SoftBands choose_bands(const Ensemble& model, Block rows, Index most_axes, const Policy& policy) {
  const Geometry& geometry = geometry_of(rows);
  Matrix ridges(model.inputs(), policy.ridge_bands);
  Index size = 0;
  for (const Index m : ascending_by(count(model.terms), [&](Index k) { return -model.terms[k].spread; })) {
    for (const auto& direction : model.terms[m].directions.colwise()) {
      if (size == policy.ridge_bands) break;
      const Vector unit = geometry.unit(direction);
      const Vector correlations = cross(ridges.leftCols(size), product(geometry.covariance(), unit));
      if ((correlations.array().abs() < policy.band_correlation).all()) ridges.col(size++) = unit;
    }
  }
  SoftBands bands{{}, ridges.leftCols(size)};
  for (const Index j : ascending(-model.importances)) {
    if (count(bands.axes) < most_axes && geometry.covariance()(j, j) > 0) bands.axes.push_back(j);
  }
  std::sort(bands.axes.begin(), bands.axes.end());
  return bands;
}

std::vector<Warp> learn_warps(const SoftBands& bands, Block rows, const Policy& policy,
                              const Runner& runner) {
  const Matrix projections = rows.head(policy.small_sample_rows).project(bands.directions(), runner);
  std::vector<Warp> warps(bands.size());
  runner.for_each(bands.size(), 50 * real(projections.size()),
                  [&](Index b) { warps[b] = learn_warp(projections.col(b)); });
  return warps;
}

}  // namespace ridgepursuit
