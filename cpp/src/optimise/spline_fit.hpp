#pragma once

#include "model/shape.hpp"
#include "optimise/solver_policy.hpp"

namespace ridgepursuit {

/// Knots and smooths are placed on a sample of the rows that has at least this many for each interval.
constexpr Index kRowsPerInterval = 16;

/// The zero spline on knots for these projections. Knots lie between the quantiles and even spacing, so that
/// skew wastes few. If `fenced`, it is level beyond the fences of t, so that a wild row cannot get a wild
/// value.
Shape blank_spline(const MatrixRef& t, Index intervals, bool fenced, const SolverPolicy& policy,
                   const Runner& runner);

/// Quadratic forms in a spline's coefficients: its mean square, then integrals of its squared
/// second and third derivatives. They hardly depend on the number of knots.
std::vector<Matrix> spline_penalties(const std::vector<BasisPointer>& bases);

/// The normal equations B'WB c = B'Wy of a spline regression.
struct SplineSystem {
  Matrix gram;
  Vector moment;
};
SplineSystem spline_system(const Shape& spline, const MatrixRef& t, const VectorRef& y,
                           const VectorRef& weights);

}  // namespace ridgepursuit
