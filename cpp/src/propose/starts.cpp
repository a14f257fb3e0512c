#include "propose/starts.hpp"

#include "base/memory.hpp"

namespace ridgepursuit {
namespace {

/// The rows in single precision, with u = z W sphered and r the centred, weighted residual.
struct Sphered {
  FloatMatrix z;
  FloatVector r;
  FloatMatrix whitener;

  /// u v
  FloatMatrix project(const FloatMatrix& v) const { return product(z, product(whitener, v)); }
  /// u' values
  FloatMatrix moments(const FloatMatrix& values) const { return cross(whitener, cross(z, values)); }
  /// sum weight u u' v, reading each block of rows once.
  Vector curvature_along(const Vector& v, const FloatVector& weights) const {
    const Index block = std::max<Index>(512, 65536 / z.cols());
    const FloatMatrix direction = product(whitener, FloatVector(v.cast<float>()));
    FloatMatrix sum = FloatVector::Zero(z.cols());
    for (Index first = 0; first < z.rows(); first += block) {
      const auto rows = z.middleRows(first, std::min(block, z.rows() - first));
      sum += cross(rows,
                   FloatVector(product(rows, direction).cwiseProduct(weights.segment(first, rows.rows()))));
    }
    return cross(whitener, sum).cast<double>();
  }
};

/// The eigenvectors of sum weight u u' at both ends of its spectrum, the stronger first, by Lanczos's method.
Matrix curvature_axes(const Sphered& rows, const FloatVector& weights, Vector next, const Runner& runner) {
  const Index d = rows.z.cols();
  Matrix basis = Matrix::Zero(d, std::min<Index>(d, 12));
  Matrix images = basis;
  for (Index k = 0; k < basis.cols(); ++k) {
    for (int pass = 0; pass < 2; ++pass) next = (next - product(basis, cross(basis, next))).normalized();
    basis.col(k) = next;
    images.col(k) = next = rows.curvature_along(next, weights);
    runner.poll();
  }
  const Matrix reduced = cross(basis, images);
  Matrix ends = eigenvectors(reduced)(Eigen::all, {Index{0}, basis.cols() - 1});
  if (cross(ends, product(reduced, ends)).trace() > 0) ends.rowwise().reverseInPlace();
  return product(basis, ends);
}

/// A term that has merged two ridges leaves a residual with no trend of its own, but r t has one, or a
/// curvature, where t is the term's projection. The ridges lie to either side of the term along that.
Matrix split_starts(const Sphered& rows, const Vector& parent, const Vector& first, const Runner& runner) {
  FloatVector pull = rows.project(parent.cast<float>()).cwiseMax(-3).cwiseMin(3).cwiseProduct(rows.r);
  pull.array() -= pull.mean();
  Matrix across(parent.size(), 2);
  across << rows.moments(pull).cast<double>(), curvature_axes(rows, pull, first, runner).col(0);
  across -= product(parent, cross(parent, across));
  across.colwise().normalize();
  Matrix starts(parent.size(), 4);
  starts << across, -across;
  return starts.colwise() + parent;
}

/// Cosines and sines to three digits, which is all that a start needs.
void rough_cos_sin(const float* __restrict phase, Index n, float* __restrict cosine, float* __restrict sine) {
  constexpr float kRounder = 12582912.0F;  // 1.5 * 2^23: adding it rounds to an integer.
  for (Index i = 0; i < n; ++i) {
    const float turns = phase[i] * 0.15915494F;
    const float x = turns - ((turns + kRounder) - kRounder);
    const float xx = std::min(x * x, 0.25F);
    // The half angle, pi x, is in [-pi / 2, pi / 2].
    const float half_sine = x * (3.14064F + xx * (-5.13690F + xx * 2.29917F));
    const float half_cosine = 0.99940F + xx * (-4.89119F + xx * 3.58394F);
    cosine[i] = 1 - 2 * half_sine * half_sine;
    sine[i] = 2 * half_sine * half_cosine;
  }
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
      frequencies.col(k) += steps.col(k) / std::max(1.0F, steps.col(k).norm() / 0.8F);
  }
  return power;
}

/// The highest peak that is reached from these frequencies.
Vector fourier_peak(const Sphered& rows, FloatMatrix frequencies, const Runner& runner) {
  // The lower two thirds drop out after each stage.
  for (int rounds = rows.z.cols() <= 4 ? 4 : 6; frequencies.cols() > 1; rounds = 3) {
    std::vector<Index> highest =
        ascending(-ascend_spectrum(rows, frequencies, rounds, runner).cast<double>());
    highest.resize(ceil_div(count(highest), 3));
    frequencies = frequencies(Eigen::all, highest).eval();
  }
  return frequencies.cast<double>();
}

/// The trend, the two curvature axes, Fourier peaks, splits and random directions, in sphered coordinates.
Matrix sphered_starts(const Sphered& rows, const std::vector<Vector>& parents, Index breadth, Random& random,
                      const Runner& runner) {
  const Index d = rows.z.cols();
  // Random starts rarely reach a high frequency among many inputs, so few are spent there.
  const Index batch = d <= 30 ? std::min<Index>(12, d * d / 6 + 2) : (d <= 100 ? 4 : 3);
  const Index peaks = d <= 100 ? breadth : 1;
  const Vector first = random.normal(d, 1);
  Matrix frequencies = random.normal(d, batch * peaks);
  for (auto start : frequencies.colwise()) start *= (1 + 2 * random.uniform()) / start.norm();
  Matrix starts(d, 3 + 2 * peaks + 4 * count(parents));
  starts.col(0) = rows.moments(rows.r).cast<double>();
  starts.rightCols(peaks) = random.normal(d, peaks);
  runner.for_each(1 + peaks + count(parents), real(rows.z.size() * frequencies.cols()), [&](Index k) {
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

/// The inputs along which the residual has most linear or quadratic trend.
std::vector<Index> promising_axes(const Sphered& rows, std::vector<Index> inputs, Index wanted) {
  if (count(inputs) <= wanted) return inputs;
  const Vector weakness = Vector::NullaryExpr(count(inputs), [&](Index k) {
    const auto z = rows.z.col(inputs[k]);
    const float quadratic = square(rows.r.dot(z.cwiseAbs2())) / (z.cwiseAbs2().squaredNorm() + 1e-20F);
    return -square(rows.r.dot(z)) / (z.squaredNorm() + 1e-20) - quadratic;
  });
  std::vector<Index> best = ascending(weakness);
  best.resize(wanted);
  for (Index& k : best) k = inputs[k];
  return best;
}

}  // namespace

Matrix find_starts(const Target& target, const TermSpec& spec, const std::vector<Vector>& parents,
                   Index breadth, Random& random, const Runner& runner) {
  const Geometry& geometry = spec.geometry();
  const Index d = target.rows.z().cols();
  const auto identity = Matrix::Identity(d, d);
  Matrix starts;
  if (spec.max_inputs() == 1 || geometry.varying.size() == 1) {
    starts = identity(Eigen::all, geometry.varying);
  } else {
    const double mean = target.weights.dot(target.residual) / target.weights.sum();
    const Vector r = (target.weights.array() * (target.residual.array() - mean)).matrix().stableNormalized();
    Sphered rows{FloatMatrix(r.size(), d), r.cast<float>(), geometry.whitener.cast<float>()};
    prefer_huge_pages(rows.z.data(), rows.z.size() * sizeof(float));
    runner.for_each(d, real(rows.z.size()) / 2,
                    [&](Index j) { rows.z.col(j) = target.rows.z().col(j).cast<float>(); });
    std::vector<Vector> sphered_parents = parents;
    for (Vector& parent : sphered_parents)
      parent = cross(geometry.whitener, product(geometry.regularised, parent)).normalized();
    const Matrix sphered = sphered_starts(rows, sphered_parents, breadth, random, runner);
    std::vector<Index> axes = promising_axes(rows, geometry.varying, 3 * breadth);
    // A term takes up the trends of its own inputs, and may leave something finer along them.
    for (const Vector& parent : parents) {
      for (Index j = 0; j < d; ++j) {
        const bool is_main = std::abs(parent[j]) > 0.5 * parent.norm();
        if (is_main && std::find(axes.begin(), axes.end(), j) == axes.end()) axes.push_back(j);
      }
    }
    starts.resize(d, sphered.cols() + count(axes));
    starts << product(geometry.whitener, sphered), identity(Eigen::all, axes);
  }
  for (auto start : starts.colwise()) {
    if (!start.allFinite() || start.isZero(0)) start = identity.col(geometry.varying[0]);
    start = geometry.unit(start.stableNormalized());
  }
  return starts;
}

}  // namespace ridgepursuit
