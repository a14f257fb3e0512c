#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// z = (clip(x) - center) / scale for inputs x, and link value = y_center + y_scale (intercept + sum of
/// terms).
struct Scaling {
  Vector center, scale, clip_low, clip_high, seen_low, seen_high;
  Vector y_center, y_scale;

  double centered(double x, Index j) const {
    return std::min(clip_high[j], std::max(clip_low[j], x)) - center[j];
  }
  double standardised(double x, Index j) const { return centered(x, j) / scale[j]; }
  /// Rows of x, standardised.
  Matrix standardised(InputMatrix x) const {
    Matrix z(x.rows, x.cols);
    for (Index j = 0; j < x.cols; ++j) {
      for (Index i = 0; i < x.rows; ++i) z(i, j) = standardised(x(i, j), j);
    }
    return z;
  }
};

}  // namespace ridgepursuit
