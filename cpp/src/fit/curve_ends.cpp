#include "fit/curve_ends.hpp"

namespace ridgepursuit {
namespace {

/// A cubic spline is level after this many equal coefficients.
constexpr Index kMore = 3;

/// A curve at evenly spaced points of its training range.
struct CurveSample {
  static constexpr Index kPoints = 64;

  CurveSample(const Shape& shape, double low, double high) : t(Vector::LinSpaced(kPoints, low, high)) {
    shape.evaluate(t.data(), kPoints, value.data(), slope.data());
    const Vector across = t.array() - t.mean();
    const Vector up = value.array() - value.mean();
    trend = value.mean() + dot(across, up) / (dot(across, across) + 1e-300) * across.array();
    straightness = square(dot(across, up)) / (dot(across, across) * dot(up, up) + 1e-300);
  }

  Index turns() const {
    return (slope.head(kPoints - 1).cwiseProduct(slope.tail(kPoints - 1)).array() < 0).count();
  }

  Vector t;
  Vector value = Vector(kPoints);
  Vector slope = Vector(kPoints);
  /// The closest line, and the share of the curve's variance that it explains.
  Vector trend;
  double straightness;
};

void limit(Shape& shape, Index axis, double low, double high) {
  const double least = std::clamp(low, shape.low[axis], shape.high[axis]);
  shape.high[axis] = std::clamp(high, least, shape.high[axis]);
  shape.low[axis] = least;
}

/// Leads the curve back to its trend over a few more knots at each end, where it stays. Within its knots it
/// does not change. Returns false, having done nothing, if they miss its range or are too uneven to go on.
bool return_to_trend(Shape& shape, const CurveSample& curve) {
  const Vector& knots = shape.bases()[0]->knots();
  const Index last = knots.size() - 1;
  const Vector steps = Vector::LinSpaced(kMore, 1, kMore);
  Vector longer(knots.size() + 2 * kMore);
  longer << knots[0] - (knots[1] - knots[0]) * steps.reverse().array(), knots,
      knots[last] + (knots[last] - knots[last - 1]) * steps.array();
  const double slack = 0.01 * (knots[last] - knots[0]) / real(last);
  if (curve.t.minCoeff() < knots[0] - slack || curve.t.maxCoeff() > knots[last] + slack ||
      !SplineBasis::accepts(longer))
    return false;

  const Index size = shape.coefficients().size();
  Vector coefficients(size + 2 * kMore);
  coefficients << Vector::Constant(kMore, curve.trend[0]), shape.coefficients(),
      Vector::Constant(kMore, curve.trend[CurveSample::kPoints - 1]);
  shape = Shape({std::make_shared<const SplineBasis>(longer)}, std::move(coefficients));
  limit(shape, 0, longer[0], longer[longer.size() - 1]);
  return true;
}

/// Makes room in the term's draws for those knots' coefficients, which do not vary.
void widen_draws(Term& term) {
  const Index size = term.inside.shape.coefficients().size() - 2 * kMore;
  Matrix draws = Matrix::Zero(term.draws.rows() + 2 * kMore, term.draws.cols());
  const Index before = term.directions.size();
  draws.topRows(before) = term.draws.topRows(before);
  draws.middleRows(before + kMore, size) = term.draws.middleRows(before, size);
  draws.bottomRows(term.loadings.size()) = term.draws.bottomRows(term.loadings.size());
  term.draws = std::move(draws);
}

/// Lets a curve run on by a margin of its range, or less where it is steep. A straight one has no limit but
/// that of the inputs.
void level_off(Shape& shape, const CurveSample& curve, double noise, const Policy& policy) {
  constexpr Index kLast = CurveSample::kPoints - 1;
  const double low = curve.t[0];
  const double high = curve.t[kLast];
  if (curve.straightness > policy.straight_share && shape.low[0] <= low && shape.high[0] >= high) {
    shape.low[0] = -kInfinity;
    shape.high[0] = kInfinity;
    return;
  }
  // In a noisy fit a steep end rests on a few rows, and is followed only as far as the curve is straight.
  const double reach =
      std::max(1 / (1 + noise / policy.nearly_exact_dispersion), policy.margin * square(curve.straightness));
  const double rise = reach * (curve.value.maxCoeff() - curve.value.minCoeff());
  const auto margin = [&](double slope) {
    return std::min(policy.margin * (high - low), rise / (std::abs(slope) + 1e-300));
  };
  limit(shape, 0, low - margin(curve.slope[0]), high + margin(curve.slope[kLast]));
}

}  // namespace

void shape_ends(Term& term, double noise, const Policy& policy) {
  if (term.inside.shape.is_atom()) return;
  if (term.dims() == 2) {
    for (const Index axis : {0, 1}) {
      const double margin = policy.margin * (term.high[axis] - term.low[axis]);
      limit(term.inside.shape, axis, term.low[axis] - margin, term.high[axis] + margin);
    }
    return;
  }
  // Returns whether it added knots.
  const auto shape_curve = [&](Shape& shape) {
    const CurveSample curve(shape, term.low[0], term.high[0]);
    const bool wanders =
        curve.turns() >= policy.wandering_turns && curve.straightness <= policy.straight_share;
    if (wanders && noise > policy.nearly_exact_dispersion && return_to_trend(shape, curve)) return true;
    level_off(shape, curve, noise, policy);
    return false;
  };
  if (shape_curve(term.inside.shape) && term.draws.size() > 0) widen_draws(term);
  if (term.band) shape_curve(term.band->outside.shape);
}

}  // namespace ridgepursuit
