#include "propose/starts.hpp"

#include "base/eigenvectors.hpp"
#include "base/indexing.hpp"
#include "base/statistics.hpp"
#include "propose/axes.hpp"
#include "propose/rough_trigonometry.hpp"

namespace ridgepursuit {
namespace {

/// The rows in single precision, with u = z W sphered and r the centred, weighted residual.
struct Sphered {
  SingleBlock z;
  FloatVector r;
  FloatMatrix whitener;
  const SearchPolicy* policy;

  Index inputs() const { return whitener.rows(); }
  /// u v
  FloatMatrix project(const FloatMatrix& v) const { return z.project(product(whitener, v), 0, r.size()); }
  /// u' values
  FloatMatrix moments(const FloatMatrix& values) const { return cross(whitener, z.accumulate(values, 0)); }
  /// sum weight u u' v, reading each block of rows once.
  Vector curvature_along(const Vector& v, const FloatVector& weights) const {
    const Index block = std::max<Index>(512, 65536 / inputs());
    const FloatMatrix direction = product(whitener, FloatVector(v.cast<float>()));
    FloatMatrix sum = FloatVector::Zero(inputs());
    for (Index first = 0; first < r.size(); first += block) {
      const Index size = std::min(block, r.size() - first);
      sum += z.accumulate(
          FloatVector(z.project(direction, first, size).cwiseProduct(weights.segment(first, size))), first);
    }
    return cross(whitener, sum).cast<double>();
  }
};

/// The eigenvectors of sum weight u u' at both ends of its spectrum, the stronger first, by Lanczos's method.
Matrix curvature_axes(const Sphered& rows, const FloatVector& weights, Vector next, const Runner& runner) {
  const Index d = rows.inputs();
  Matrix basis = Matrix::Zero(d, std::min(d, rows.policy->lanczos_steps));
  Matrix images = basis;
  for (Index k = 0; k < basis.cols(); ++k) {
    for (int pass = 0; pass < 2; ++pass) next = (next - product(basis, cross(basis, next))).normalized();
    basis.col(k) = next;
    images.col(k) = next = rows.curvature_along(next, weights);
    runner.poll();
  }
  const Matrix reduced = cross(basis, images);
  const Matrix axes = eigenvectors(reduced);
  Matrix ends = columns_of(axes, {0, axes.cols() - 1});
  if (cross(ends, product(reduced, ends)).trace() > 0) ends = columns_of(axes, {axes.cols() - 1, 0});
  return product(basis, ends);
}

/// A term that has merged two ridges leaves a residual with no trend of its own, but r t has one, or a
/// curvature, where t is the term's projection. The ridges lie to either side of the term along that.
Matrix split_starts(const Sphered& rows, const Vector& parent, const Vector& first, const Runner& runner) {
  const auto clip = static_cast<float>(rows.policy->split_clip);
  FloatVector pull = rows.project(parent.cast<float>()).cwiseMax(-clip).cwiseMin(clip).cwiseProduct(rows.r);
  pull.array() -= pull.mean();
  Matrix across(parent.size(), 2);
  across.col(0) = rows.moments(pull).cast<double>();
  across.col(1) = curvature_axes(rows, pull, first, runner).col(0);
  across -= product(parent, cross(parent, across));
  across.colwise().normalize();
  Matrix starts(parent.size(), 4);
  for (Index k = 0; k < 4; ++k) starts.col(k) = parent + (k < 2 ? 1.0 : -1.0) * across.col(k % 2);
  return starts;
}

/// Ascends |sum r exp(i w.u)|^2 from each column w. Returns the heights before the last step.
FloatVector ascend_spectrum(const Sphered& rows, FloatMatrix& frequencies, int rounds, const Runner& runner) {
  FloatVector power(frequencies.cols());
  FloatVector cosine(rows.r.size());
  FloatVector sine(rows.r.size());
  for (int round = 0; round < rounds; ++round) {
    runner.poll();
    FloatMatrix work = rows.project(frequencies);
    for (Index k = 0; k < work.cols(); ++k) {
      rough_cos_sin(&work(0, k), work.rows(), cosine.data(), sine.data());
      const float re = rows.r.dot(cosine);
      const float im = rows.r.dot(sine);
      power[k] = re * re + im * im + 1e-20F;
      work.col(k) = rows.r.cwiseProduct(cosine * (im / power[k]) - sine * (re / power[k]));
    }
    const FloatMatrix steps = rows.moments(work);
    for (Index k = 0; k < steps.cols(); ++k)
      frequencies.col(k) += steps.col(k) / std::max(1.0F, steps.col(k).norm());
  }
  return power;
}

/// The highest peak that is reached from these frequencies.
Vector fourier_peak(const Sphered& rows, FloatMatrix frequencies, const Runner& runner) {
  const SearchPolicy& policy = *rows.policy;
  while (frequencies.cols() > 1) {
    const FloatVector power = ascend_spectrum(rows, frequencies, policy.ascents, runner);
    std::vector<Index> highest = ascending_by(power.size(), [&](Index k) { return -power[k]; });
    highest.resize(ceil_div(count(highest), policy.ascent_cull));
    frequencies = columns_of(Matrix(frequencies.cast<double>()), highest).cast<float>();
  }
  return frequencies.cast<double>();
}

/// The trend, the two curvature axes, Fourier peaks, splits and random directions, in sphered coordinates.
Matrix sphered_starts(const Sphered& rows, const std::vector<Vector>& parents, Index breadth, Random& random,
                      const Runner& runner) {
  const Index d = rows.inputs();
  const SearchPolicy& policy = *rows.policy;
  const Index batch = std::clamp<Index>(std::min(d + 2, policy.frequency_cells / d), policy.ascent_cull,
                                        policy.most_frequencies);
  const Index peaks = d > policy.most_exact_inputs ? 1 : breadth;
  const Vector first = random.normal(d, 1);
  Matrix frequencies = random.normal(d, batch * peaks);
  for (auto start : frequencies.colwise())
    start *= (1 + policy.frequency_range * random.uniform()) / start.norm();
  Matrix starts(d, 3 + 2 * peaks + 4 * count(parents));
  starts.col(0) = rows.moments(rows.r).cast<double>();
  starts.rightCols(peaks) = random.normal(d, peaks);
  runner.for_each(1 + peaks + count(parents), real(rows.r.size() * d * frequencies.cols()), [&](Index k) {
    if (k == 0) {
      starts.middleCols<2>(1) = curvature_axes(rows, rows.r, first, runner);
    } else if (const Index parent = k - 1 - peaks; parent >= 0) {
      starts.middleCols<4>(3 + peaks + 4 * parent) = split_starts(rows, parents[parent], first, runner);
    } else {
      starts.col(2 + k) =
          fourier_peak(rows, frequencies.middleCols((k - 1) * batch, batch).cast<float>(), runner);
    }
  });
  return starts;
}

}  // namespace

Matrix find_starts(const Target& target, const TermSpec& spec, const SearchSettings& settings, Index breadth,
                   Random& random, const Runner& runner) {
  const Geometry& geometry = spec.geometry();
  const double mean = target.weights.dot(target.residual) / target.weights.sum();
  const Vector r = (target.weights.array() * (target.residual.array() - mean)).matrix().stableNormalized();
  const Axes axes(target.rows, r, spec);
  Matrix starts;
  if (spec.most_columns() == 1 || spec.groups().size() == 1) {
    starts = axes.directions(indices(count(spec.groups())));
  } else {
    const Sphered rows{SingleBlock(target.rows, runner), r.cast<float>(), geometry.whitener.cast<float>(),
                       settings.policy};
    std::vector<Vector> parents = settings.parents;
    for (Vector& parent : parents)
      parent = cross(geometry.whitener, product(geometry.regularised, parent)).normalized();
    starts = product(geometry.whitener, sphered_starts(rows, parents, breadth, random, runner));
    const std::vector<Index> groups =
        axes.promising(rows.z, rows.r, settings.policy->axes_per_descent * breadth);

    starts.conservativeResize(Eigen::NoChange, starts.cols() + count(groups));
    starts.rightCols(count(groups)) = axes.directions(groups);
  }
  for (Index k = 0; k < starts.cols(); ++k) {
    Vector start = starts.col(k);
    if (!start.allFinite() || start.isZero(0)) start = Vector::Unit(start.size(), spec.inputs()[0]);
    starts.col(k) = geometry.unit(start.stableNormalized());
  }
  return starts;
}

}  // namespace ridgepursuit
