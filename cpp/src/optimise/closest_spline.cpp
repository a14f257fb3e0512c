#include "optimise/closest_spline.hpp"

#include "optimise/spline_fit.hpp"

namespace ridgepursuit {
namespace {

/// Keeps the normal equations definite, as a share of their trace.
constexpr double kJitter = 1e-14;

/// A symmetric matrix with three diagonals on each side: entry (k, j) is A(j + k, j).
using Banded = Eigen::Matrix<double, 4, Eigen::Dynamic>;

/// Gaussian elimination, which needs no pivots since A is positive definite.
Vector solve_banded(Banded a, Vector b) {
  const Index size = b.size();
  for (Index j = 0; j < size; ++j) {
    for (Index k = 1; k < 4 && j + k < size; ++k) {
      const double factor = a(k, j) / a(0, j);
      for (Index below = k; below < 4; ++below) a(below - k, j + k) -= factor * a(below, j);
      b[j + k] -= factor * b[j];
    }
  }
  for (Index j = size - 1; j >= 0; --j) {
    for (Index k = 1; k < 4 && j + k < size; ++k) b[j] -= a(k, j) * b[j + k];
    b[j] /= a(0, j);
  }
  return b;
}

Vector closest_curve(const Shape& curve, const VectorRef& t, const VectorRef& y, double tension) {
  const Index size = curve.coefficients().size();
  Banded gram = Banded::Zero(4, size);
  Vector moment = Vector::Zero(size);
  curve.for_each_run(t.data(), t.size(), [&](Index i, Index, Index first, const Eigen::Vector4d& values) {
    moment.segment<4>(first) += y[i] * values;
    for (Index j = 0; j < 4; ++j) {
      for (Index k = 0; j + k < 4; ++k) gram(k, first + j) += values[j] * values[j + k];
    }
  });
  const double trace = gram.row(0).sum();
  // Springs between neighbouring coefficients, which are weaker the further apart those lie.
  const Vector at = curve.bases()[0]->greville();
  Vector springs = (at.tail(size - 1) - at.head(size - 1)).array().rsqrt();
  springs *= tension * trace / (2 * springs.sum());
  for (Index j = 0; j + 1 < size; ++j) {
    gram(0, j) += springs[j];
    gram(0, j + 1) += springs[j];
    gram(1, j) -= springs[j];
  }
  gram.row(0).array() += kJitter * trace;
  return solve_banded(std::move(gram), std::move(moment));
}

Vector closest_surface(const Shape& surface, const MatrixRef& t, const VectorRef& y) {
  SplineSystem system = spline_system(surface, t, y, Vector::Ones(y.size()));
  system.gram.diagonal().array() += kJitter * system.gram.trace();
  const Cholesky factor(std::move(system.gram));
  return factor.ok() ? factor.solve(system.moment) : surface.coefficients();
}

}  // namespace

Shape closest_spline(Shape spline, const MatrixRef& t, const VectorRef& y, double tension) {
  Vector coefficients =
      spline.dims() == 1 ? closest_curve(spline, t.col(0), y, tension) : closest_surface(spline, t, y);
  if (coefficients.allFinite()) spline.set_coefficients(std::move(coefficients));
  return spline;
}

Shape transfer(const Shape& shape, Shape blank) {
  std::vector<Vector> grids;
  for (const BasisPointer& basis : blank.bases()) {
    const Vector& knots = basis->knots();
    grids.emplace_back(Vector::NullaryExpr(3 * basis->intervals() + 1, [&](Index i) {
      return knots[i / 3] + real(i % 3) / 3 * (knots[ceil_div(i, 3)] - knots[i / 3]);
    }));
  }
  Matrix t = grids[0];
  if (grids.size() == 2) {
    t.resize(grids[0].size() * grids[1].size(), 2);
    for (Index i = 0; i < t.rows(); ++i) {
      t(i, 0) = grids[0][i % grids[0].size()];
      t(i, 1) = grids[1][i / grids[0].size()];
    }
  }
  return closest_spline(std::move(blank), t, shape.values(t), 1e-11);
}

}  // namespace ridgepursuit
