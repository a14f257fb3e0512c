#include "fit/settle.hpp"

#include "fit/effect_inputs.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {
namespace {

/// A curve at evenly spaced points of its training range.
struct CurveSample {
  static constexpr Index kPoints = 64;

  CurveSample(const Shape& shape, double low, double high) : t(Vector::LinSpaced(kPoints, low, high)) {
    shape.evaluate(t.data(), kPoints, value.data(), slope.data());
  }

  /// The share of its variance that a line explains.
  double straightness() const {
    const Vector across = t.array() - t.mean();
    const Vector up = value.array() - value.mean();
    return square(dot(across, up)) / (dot(across, across) * dot(up, up) + 1e-300);
  }

  Vector t;
  Vector value = Vector(kPoints);
  Vector slope = Vector(kPoints);
};

/// Lets a spline run on beyond its training range by a margin of that range, or less where it is so steep
/// that its values would run on by more than `reach` times their own range, or a margin of it if it is nearly
/// straight. A straight curve has no limit but that of the inputs.
void level_off(Shape& shape, Index axis, double low, double high, double reach, const Policy& policy) {
  if (shape.is_atom()) return;
  std::array<double, 2> margins{policy.margin * (high - low), policy.margin * (high - low)};
  if (shape.dims() == 1) {
    const CurveSample curve(shape, low, high);
    if (curve.straightness() > policy.straight_share && shape.low[0] <= low && shape.high[0] >= high) {
      shape.low[0] = -kInfinity;
      shape.high[0] = kInfinity;
      return;
    }
    const double rise = std::max(reach, policy.margin * square(curve.straightness())) *
                        (curve.value.maxCoeff() - curve.value.minCoeff());
    margins[0] = std::min(margins[0], rise / (std::abs(curve.slope[0]) + 1e-300));
    margins[1] = std::min(margins[1], rise / (std::abs(curve.slope[CurveSample::kPoints - 1]) + 1e-300));
  }
  shape.low[axis] = std::clamp(low - margins[0], shape.low[axis], shape.high[axis]);
  shape.high[axis] = std::clamp(high + margins[1], shape.low[axis], shape.high[axis]);
}

}  // namespace

void measure_ranges(std::vector<Term>& terms, Block rows, const Schema& schema, const Runner& runner) {
  if (terms.empty()) return;
  const Index dims = terms[0].dims();
  Matrix directions(rows.inputs(), dims * count(terms));
  for (Index m = 0; m < count(terms); ++m) directions.middleCols(dims * m, dims) = terms[m].directions;
  // Maxima of t and of -t.
  const auto parts =
      runner.map_parts(rows.size, 4096, real(directions.size()) / 4, [&](Index first, Index size) {
        Matrix most = Matrix::Constant(2, directions.cols(), -kInfinity);
        for (Index at = first; at < first + size; at += 256) {
          const Matrix t = project_as_predicted(rows.slice(at, std::min<Index>(256, first + size - at)),
                                                schema, directions);
          most.row(0) = most.row(0).cwiseMax(t.colwise().maxCoeff());
          most.row(1) = most.row(1).cwiseMax(-t.colwise().minCoeff());
        }
        return most;
      });
  Matrix most = parts[0];
  for (const Matrix& part : parts) most = most.cwiseMax(part);
  for (Index p = 0; p < most.cols(); ++p) {
    terms[p / dims].high[p % dims] = most(0, p);
    terms[p / dims].low[p % dims] = -most(1, p);
  }
}

void balance(Sum& sum, const Schema& schema, const Objective& objective, const Runner& runner,
             const Vector& extra) {
  if (!objective.needs_balancing()) return;
  const Block rows = sum.rows;
  const Projector project = [&](Index first, Index size, const Matrix& directions) {
    return project_as_predicted(rows.slice(first, size), schema, directions);
  };
  const Matrix eta =
      sum_terms(sum.terms, rows.size, rows.outputs(), project, runner).rowwise() + sum.intercept.transpose();
  Vector shift = objective.best_shift(rows, eta, runner);
  if (extra.size() > 0) shift += extra;
  sum.intercept += shift;
  sum.train_loss = rows.mean(runner, [&](Block part, Index at) {
    return objective.reported_metric(
        part.y(), objective.bounded(eta.middleRows(at, part.size).rowwise() + shift.transpose()));
  });
}

void settle(Sum& sum, const Task& task, const Runner& runner, const Vector& extra_shift) {
  const Policy& policy = *task.policy;
  measure_ranges(sum.terms, sum.rows, *task.schema, runner);
  // In a noisy fit a steep end rests on a few rows, and is followed only as far as the curve is straight.
  const double noise = task.objective.as_squared(sum.train_loss);
  const double reach = 1 / (1 + noise / policy.nearly_exact_dispersion);
  // A given model's terms have their limits already.
  for (Index m = task.has_init() ? task.options->local->init->n_terms() : 0; m < count(sum.terms); ++m) {
    Term& term = sum.terms[m];
    for (Index axis = 0; axis < term.dims(); ++axis) {
      level_off(term.inside.shape, axis, term.low[axis], term.high[axis], reach, policy);
      if (term.band)
        level_off(term.band->outside.shape, axis, term.low[axis], term.high[axis], reach, policy);
    }
  }
  balance(sum, *task.schema, task.objective, runner, extra_shift);
}

}  // namespace ridgepursuit
