#include "optimise/knots.hpp"

#include "optimise/spline_fit.hpp"
#include "optimise/evidence.hpp"

namespace ridgepursuit {
namespace {

/// Enough intervals that the penalty, not the knots, limits the curve.
Index wanted_intervals(const Ridge& ridge, double growth) {
  // A curve's freedom grows with about the sixth root of the rows.
  const double freedom = ridge.curve_freedom * std::pow(growth, 0.17);
  if (ridge.term.dims() == 2) return std::clamp<Index>(std::lround(1.5 * std::sqrt(freedom) - 2), 4, 14);
  return std::clamp<Index>(std::lround(1.7 * freedom), 6, 60);
}

void set_spline(Ridge& ridge, Shape shape) {
  ridge.penalties = std::make_shared<const std::vector<Matrix>>(spline_penalties(shape.bases()));
  ridge.shape() = std::move(shape);
}

}  // namespace

void start_spline(Ridge& ridge, Index intervals, Block rows, const VectorRef& residual,
                  const VectorRef& weights, const Runner& runner) {
  const Matrix t = product(rows.z(), ridge.term.directions);
  set_spline(ridge, blank_spline(t, intervals, rows.needs_fences(ridge.term.directions), runner));
  const SplineSystem system = spline_system(ridge.shape(), t, residual, weights);
  const double squares = std::max(weights.dot(residual.cwiseAbs2()), 1e-280);
  const double n = real(t.rows());
  double noise = squares / n;
  ridge.strengths = Vector::Constant(count(*ridge.penalties), 0.3 * weights.mean() / noise);
  // The evidence has one peak for a smooth curve and another for a rough one, and climbs the nearer.
  for (Index k = 0; ridge.is_detail && k < ridge.strengths.size(); ++k)
    ridge.strengths[k] *= 10 * real(intervals) / (*ridge.penalties)[k].trace();
  for (int round = 0; round < 4; ++round) {
    const Cholesky factor(system.gram + noise * ridge.coefficient_precision());
    if (!factor.ok()) break;
    const Vector c = factor.solve(system.moment);
    const Matrix root = factor.inverse_factor();
    ridge.shape().set_coefficients(c);
    update_curve_prior(ridge, noise * cross(root, root), weights.sum() / noise);
    noise = std::max(squares - c.dot(2 * system.moment - product(system.gram, c)), 1e-6 * squares) / n;
  }
  // The curve will grow as the other terms make room, so it starts with less shrinkage than it now shows.
  ridge.strengths /= 3;
}

bool adapt_knots(Ridge& ridge, Block rows, double growth, const Runner& runner) {
  if (ridge.shape().is_atom() || ridge.is_detail) return false;
  const Matrix t = product(rows.head(16384).z(), ridge.term.directions);
  const Index now = ridge.shape().bases()[0]->intervals();
  const Index wanted = wanted_intervals(ridge, growth);
  bool stale = 5 * wanted > 6 * now || 3 * wanted < 2 * now;
  Shape blank = blank_spline(t, stale ? wanted : now, rows.needs_fences(ridge.term.directions), runner);
  for (Index axis = 0; axis < t.cols() && !stale; ++axis) {
    const Vector& knots = ridge.shape().bases()[axis]->knots();
    const double drift = (blank.bases()[axis]->knots() - knots).cwiseAbs().maxCoeff();
    stale = drift > 0.05 * (knots[now] - knots[0]);
  }
  if (stale) set_spline(ridge, transfer(ridge.shape(), std::move(blank)));
  return stale;
}

}  // namespace ridgepursuit
