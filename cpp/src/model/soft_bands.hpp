#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// A rising, piecewise linear function, which goes on at its mean slope beyond its two or more knots.
struct Warp {
  Vector at, values;

  double operator()(double t) const;
  double slope(double t) const;
};

/// Where rows lie along the bands: warped inputs, and then warped projections on ridge directions.
struct SoftBands {
  std::vector<Index> axes;
  /// Standardised inputs by ridges.
  Matrix ridges;
  std::vector<Warp> warps = {};

  Index size() const { return count(axes) + ridges.cols(); }
  /// Standardised inputs by bands.
  Matrix directions() const;
  /// Of standardised rows, before and after warping: bands by rows.
  Matrix projections(const MatrixRef& z) const;
  Matrix coordinates(const MatrixRef& z) const;
  /// The derivatives of one standardised row's coordinates: inputs by bands.
  Matrix slopes(const MatrixRef& z) const;
  bool is_consistent(Index inputs) const;
};

}  // namespace ridgepursuit
