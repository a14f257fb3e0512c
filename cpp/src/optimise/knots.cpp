#include "optimise/knots.hpp"

#include "optimise/closest_spline.hpp"
#include "optimise/evidence.hpp"
#include "optimise/spline_fit.hpp"

namespace ridgepursuit {
namespace {

Index wanted_intervals(const Ridge& ridge) {
  const SolverPolicy& policy = ridge.spec->policy();
  const double intervals = policy.intervals_per_freedom * ridge.curve_freedom;
  // A surface has the square of its intervals on each axis.
  if (ridge.term.dims() == 2)
    return std::clamp<Index>(std::lround(std::sqrt(intervals)), policy.least_intervals,
                             policy.most_surface_intervals);
  return std::clamp<Index>(std::lround(intervals), policy.least_intervals, policy.most_intervals);
}

void set_spline(Ridge& ridge, Shape shape, const Matrix& t) {
  const Index n = std::min(t.rows(), ridge.spec->policy().small_sample_rows);
  const SplineSystem moments =
      spline_system(shape, t.topRows(n), Vector::Ones(n), Vector::Constant(n, 1 / real(n)));
  ridge.variance_form =
      std::make_shared<const Matrix>(moments.gram - product(moments.moment, moments.moment.transpose()));
  ridge.penalties = std::make_shared<const std::vector<Matrix>>(spline_penalties(shape.bases()));
  ridge.shape() = std::move(shape);
}

}  // namespace

void start_spline(Ridge& ridge, Index intervals, Block rows, const VectorRef& residual,
                  const VectorRef& weights, const Runner& runner) {
  const SolverPolicy& policy = ridge.spec->policy();
  const Matrix t = rows.project(ridge.term.directions);
  set_spline(ridge, ridge.spec->blank_spline(t, ridge.term.directions, intervals, runner), t);
  const SplineSystem system = spline_system(ridge.shape(), t, residual, weights);
  const double squares = std::max(weights.dot(residual.cwiseAbs2()), 1e-280);
  const double n = real(t.rows());
  double noise = squares / n;
  ridge.strengths = Vector::Constant(count(*ridge.penalties), policy.first_strength * weights.mean() / noise);

  for (Index k = 0; ridge.spec->is_detail() && k < ridge.strengths.size(); ++k)
    ridge.strengths[k] *= policy.first_detail_strength * real(intervals) / (*ridge.penalties)[k].trace();
  for (int round = 0; round < policy.first_curve_rounds; ++round) {
    const Cholesky factor(system.gram + noise * ridge.coefficient_precision());
    if (!factor.ok()) break;
    const Vector c = factor.solve(system.moment);
    const Matrix root = factor.inverse_factor();
    ridge.shape().set_coefficients(c);
    update_curve_prior(ridge, noise * cross(root, root), weights.sum() / noise);
    noise = std::max(squares - c.dot(2 * system.moment - product(system.gram, c)), 1e-6 * squares) / n;
  }
}

bool adapt_knots(Ridge& ridge, Block rows, const Runner& runner) {
  if (ridge.shape().is_atom() || ridge.spec->is_detail()) return false;
  const SolverPolicy& policy = ridge.spec->policy();
  const Matrix t = rows.head(policy.sample_rows).project(ridge.term.directions);
  const Index now = ridge.shape().bases()[0]->intervals();
  const Index wanted = wanted_intervals(ridge);
  bool stale = real(std::max(wanted, now)) > policy.knot_tolerance * real(std::min(wanted, now));
  Shape blank = ridge.spec->blank_spline(t, ridge.term.directions, stale ? wanted : now, runner);
  for (Index axis = 0; axis < t.cols() && !stale; ++axis) {
    const Vector& knots = ridge.shape().bases()[axis]->knots();
    const double drift = (blank.bases()[axis]->knots() - knots).cwiseAbs().maxCoeff();
    stale = drift > policy.knot_drift * (knots[now] - knots[0]);
  }
  if (stale) set_spline(ridge, transfer(ridge.shape(), std::move(blank)), t);
  return stale;
}

}  // namespace ridgepursuit
