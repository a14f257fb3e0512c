#include "optimise/spline_fit.hpp"

#include "base/sort.hpp"
#include "data/fences.hpp"

namespace ridgepursuit {
namespace {

/// The integral of the squared derivative of this order, by divided differences of the coefficients.
/// Wide intervals, where rows are few, are made stiffer.
Matrix roughness(const SplineBasis& basis, int order) {
  Vector at = basis.greville();
  const double mean_width = (at[at.size() - 1] - at[0]) / real(at.size() - 1);
  Matrix derivative = Matrix::Identity(at.size(), at.size());
  Array width;
  for (int k = 0; k < order; ++k) {
    const Index rows = at.size() - 1;
    width = at.tail(rows) - at.head(rows);
    derivative = ((derivative.bottomRows(rows) - derivative.topRows(rows)).array().colwise() / width).eval();
    at = ((at.tail(rows) + at.head(rows)) / 2).eval();
  }
  derivative.array().colwise() *= width.sqrt() * (width / mean_width).pow(0.5 * (order - 0.5));
  return cross(derivative, derivative);
}

/// A penalty along one axis of a surface, averaged over the other axis.
Matrix along_axis(const Matrix& penalty, Index axis, Index other_size) {
  const Index size = penalty.rows();
  const Index stride = axis == 0 ? 1 : other_size;
  Matrix result = Matrix::Zero(size * other_size, size * other_size);
  for (Index line = 0; line < other_size; ++line) {
    const Index first = axis == 0 ? line * size : line;
    for (Index b = 0; b < size; ++b) {
      for (Index a = 0; a < size; ++a)
        result(first + a * stride, first + b * stride) = penalty(a, b) / real(other_size);
    }
  }
  return result;
}

Index coefficient_count(const std::vector<BasisPointer>& bases) {
  return bases[0]->size() * (bases.size() == 2 ? bases[1]->size() : 1);
}

BasisPointer place_knots(const Keyed* sorted, Index size, double low, double high, Index intervals,
                         double quantile_share) {
  const double range = std::max(high - low, 1e-3);
  // Knots are evenly spaced in a mixture of the empirical and the uniform distribution function.
  Vector knots(intervals + 1);
  knots[0] = low;
  for (Index k = 1, i = 0; k < intervals; ++k) {
    const double level = real(k) / real(intervals);
    const auto crossing = [&](Index rank) {
      return low + range * (level - quantile_share * real(rank) / real(size)) / (1 - quantile_share);
    };
    while (i < size && sorted[i].key < crossing(i)) ++i;
    const double knot = i > 0 ? std::max(crossing(i), sorted[i - 1].key) : crossing(i);
    const double gap = 2 * SplineBasis::kLeastGap * range / real(intervals);
    knots[k] = std::min(std::max(knot, knots[k - 1] + gap), low + range - gap * real(intervals - k));
  }
  knots[intervals] = low + range;
  return std::make_shared<const SplineBasis>(std::move(knots));
}

}  // namespace

Shape blank_spline(const MatrixRef& t, Index intervals, bool fenced, const SolverPolicy& policy,
                   const Runner& runner) {
  const Index size = std::min(t.rows(), std::max(policy.small_sample_rows, kRowsPerInterval * intervals));
  std::vector<BasisPointer> bases;
  std::array<Fences, 2> fences;
  for (Index axis = 0; axis < t.cols(); ++axis) {
    const KeyedRows sorted = sort_keys(view(t.col(axis).head(size)), runner);
    if (fenced) fences[axis] = find_fences(size, [&](Index rank) { return sorted[rank].key; }, policy);
    bases.push_back(place_knots(sorted.get(), size, std::max(t.col(axis).minCoeff(), fences[axis].low),
                                std::min(t.col(axis).maxCoeff(), fences[axis].high), intervals,
                                policy.knot_quantile_share));
  }
  Shape blank(bases, Vector::Zero(coefficient_count(bases)));
  blank.low = {fences[0].low, fences[1].low};
  blank.high = {fences[0].high, fences[1].high};
  return blank;
}

std::vector<Matrix> spline_penalties(const std::vector<BasisPointer>& bases) {
  const Index size = coefficient_count(bases);
  std::vector<Matrix> penalties{Matrix::Identity(size, size) / real(size)};
  for (const int order : {2, 3}) {
    if (bases.size() == 1) {
      penalties.push_back(roughness(*bases[0], order));
      continue;
    }
    for (const Index axis : {0, 1}) {
      penalties.push_back(along_axis(roughness(*bases[axis], order), axis, bases[1 - axis]->size()));
    }
  }
  return penalties;
}

SplineSystem spline_system(const Shape& spline, const MatrixRef& t, const VectorRef& y,
                           const VectorRef& weights) {
  const Index size = spline.coefficients().size();
  const Matrix packed = t;
  SplineSystem system{Matrix::Zero(size, size), Vector::Zero(size)};
  std::array<Index, 4> firsts{};
  Eigen::Matrix4d runs;
  spline.for_each_run(
      packed.data(), t.rows(), [&](Index i, Index run, Index first, const Eigen::Vector4d& values) {
        firsts[run] = first;
        runs.col(run) = weights[i] * values;
        system.moment.segment<4>(first) += y[i] * runs.col(run);
        for (Index earlier = 0; earlier <= run; ++earlier) {
          system.gram.block<4, 4>(first, firsts[earlier]).noalias() += values * runs.col(earlier).transpose();
        }
      });
  system.gram = system.gram.selfadjointView<Eigen::Lower>();
  return system;
}

}  // namespace ridgepursuit
