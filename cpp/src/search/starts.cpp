#include "search/starts.hpp"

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
};

/// The eigenvectors of sum r u u' with the least and greatest eigenvalues, by Lanczos's method.
Matrix curvature_axes(const Sphered& rows, Random& random) {
  const Index d = rows.z.cols();
  Matrix basis = Matrix::Zero(d, std::min<Index>(d, 12));
  Matrix images = basis;
  Vector next = random.normal(d, 1);
  for (Index k = 0; k < basis.cols(); ++k) {
    for (int pass = 0; pass < 2; ++pass) next = (next - product(basis, cross(basis, next))).normalized();
    basis.col(k) = next;
    images.col(k) = next = rows.moments(rows.project(next.cast<float>()).cwiseProduct(rows.r)).cast<double>();
  }
  const Matrix axes = product(basis, eigenvectors(cross(basis, images)));
  return axes(Eigen::all, {Index{0}, axes.cols() - 1});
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

/// The highest peak from each of several batches of random frequencies.
Matrix fourier_peaks(const Sphered& rows, Index batches, Random& random, const Runner& runner) {
  const Index d = rows.z.cols();
  // Random starts rarely reach a high frequency among many inputs, so few are spent there.
  const Index batch = d <= 30 ? std::min<Index>(12, d * d / 6 + 2) : (d <= 100 ? 4 : 2);
  Matrix starts = random.normal(d, batch * batches);
  for (auto start : starts.colwise()) start *= (1 + 2 * random.uniform()) / start.norm();
  Matrix peaks(d, batches);
  runner.for_each(batches, real(rows.z.size() * starts.cols()), [&](Index b) {
    FloatMatrix frequencies = starts.middleCols(b * batch, batch).cast<float>();
    // The lower two thirds drop out after each stage.
    for (int rounds = d <= 4 ? 4 : 6; frequencies.cols() > 1; rounds = 3) {
      std::vector<Index> highest =
          ascending(-ascend_spectrum(rows, frequencies, rounds, runner).cast<double>());
      highest.resize(ceil_div(count(highest), 3));
      frequencies = frequencies(Eigen::all, highest).eval();
    }
    peaks.col(b) = frequencies.cast<double>();
  });
  return peaks;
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

Matrix find_starts(const Target& target, const Dictionary& dictionary, Index breadth, Random& random,
                   const Runner& runner) {
  const Geometry& geometry = dictionary.geometry();
  const Index d = target.rows.z().cols();
  const Matrix identity = Matrix::Identity(d, d);
  Matrix starts = identity(Eigen::all, geometry.varying);
  if (dictionary.max_inputs() > 1 && geometry.varying.size() > 1) {
    const double mean = target.weights.dot(target.residual) / target.weights.sum();
    const Vector r = (target.weights.array() * (target.residual.array() - mean)).matrix().stableNormalized();
    const Sphered rows{target.rows.z().cast<float>(), r.cast<float>(), geometry.whitener.cast<float>()};
    Matrix sphered(d, 3 + 2 * breadth);
    sphered.col(0) = cross(geometry.whitener, cross(target.rows.z(), r));
    sphered.middleCols<2>(1) = curvature_axes(rows, random);
    sphered.middleCols(3, breadth) = fourier_peaks(rows, breadth, random, runner);
    sphered.rightCols(breadth) = random.normal(d, breadth);
    const std::vector<Index> axes = promising_axes(rows, geometry.varying, 3 * breadth);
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
