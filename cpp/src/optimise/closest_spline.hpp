#pragma once

#include "model/shape.hpp"

namespace ridgepursuit {

/// The spline on the same knots that is closest to (t, y). A little `tension` pulls a curve straight
/// across gaps in t. A curve's cost is linear in its knots.
Shape closest_spline(Shape spline, const MatrixRef& t, const VectorRef& y, double tension = 1e-4);

/// The function `shape` on the knots of `blank`.
Shape transfer(const Shape& shape, Shape blank);

}  // namespace ridgepursuit
