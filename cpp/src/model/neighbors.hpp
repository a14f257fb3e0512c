#pragma once

#include "base/parallel.hpp"
#include "model/band_kernel.hpp"

namespace ridgepursuit {

/// How band sums become a correction. A row weighs w^(bands missed), and the correction is
/// sum weight (gain residual + pull (row's fit - query's fit)) / (sum weight + shrinkage).
struct Blend {
  double w = 0.25;
  double shrinkage = 1;
  double gain = 0;
  double pull = 0;

  /// The weighted sum of a query's sums by misses.
  Eigen::Vector4d total(const Eigen::Ref<const Payload>& sums) const;
  /// The factors of `gain` and of `pull`.
  Eigen::Vector2d features(const Eigen::Vector4d& total, double fit) const {
    return Eigen::Vector2d(total[1], total[2] - fit * total[0]) / (total[0] + shrinkage);
  }
  double correction(const Eigen::Vector4d& total, double fit) const {
    return features(total, fit).dot(Eigen::Vector2d(gain, pull));
  }
};

/// The training rows that correct a global model near each query, by a mean over hard bands.
struct Neighbors {
  /// Standardised inputs by bands.
  Matrix directions;
  FloatVector half_widths;
  /// Rows by bands.
  FloatMatrix projections;
  /// Each row's weight, weight * residual, weight * fit, and index in the caller's data.
  Payload payload;
  Blend blend;

  Index rows() const { return projections.rows(); }
  FloatMatrix project(const MatrixRef& z) const;
  /// Adds the correction to the sums of terms at standardised rows z.
  void correct(const MatrixRef& z, OutputVector fit, const Runner& runner) const;
  /// Each training row's weight for one standardised query.
  Vector weights(const MatrixRef& z) const;
  bool is_consistent(Index inputs) const;
};

}  // namespace ridgepursuit
