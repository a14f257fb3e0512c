#include "data/linear_fit.hpp"

#include <cmath>

namespace ridgepursuit {
namespace {

Matrix joint_covariance(const MatrixRef& z, const MatrixRef& y, const VectorRef& weights, const Vector& mean,
                        const Runner& runner) {
  constexpr Index kBlock = 256;
  const Index size = mean.size();
  const auto parts = runner.map_parts(
      z.rows(), std::max<Index>(1024, 8 * size), real(size * size) / 20, [&](Index first, Index rows) {
        Matrix sum = Matrix::Zero(size, size);
        for (Index at = first; at < first + rows; at += kBlock) {
          runner.poll();
          const Index n = std::min(kBlock, first + rows - at);
          Matrix block(size, n);
          block << z.middleRows(at, n).transpose(), y.middleRows(at, n).transpose();
          add_outer(sum, (block.colwise() - mean) * weights.segment(at, n).cwiseSqrt().asDiagonal());
        }
        return sum;
      });
  Matrix total = Matrix::Zero(size, size);
  for (const Matrix& part : parts) total += part;
  return Matrix(total.selfadjointView<Eigen::Upper>()) / weights.sum();
}

}  // namespace

LinearFit::LinearFit(const MatrixRef& z, const MatrixRef& y, const VectorRef& weights, const Runner& runner)
    : z_mean(cross(z, weights) / weights.sum()),
      y_mean(cross(y, weights) / weights.sum()),
      coefficients(Matrix::Zero(z.cols(), y.cols())) {
  const Index d = z.cols();
  Vector mean(d + y.cols());
  mean << z_mean, y_mean;
  const Matrix joint = joint_covariance(z, y, weights, mean, runner);
  covariance = joint.topLeftCorner(d, d);
  double least = kInfinity;
  for (int exponent = 2, misses = 0; exponent >= -10 && misses < 3; --exponent) {
    runner.poll();
    const double trial = std::pow(10.0, exponent);
    const Cholesky factor(covariance + trial * Matrix::Identity(d, d));
    if (!factor.ok()) break;
    // -2 log evidence = (n - 1) log(penalised error) + log det(I + covariance / penalty), for each output.
    double surprise = real(y.cols()) * (factor.pivots() / trial).array().log().sum();
    // With more inputs than rows the evidence is nearly flat, and is tilted away from fitting nothing.
    if (d > z.rows()) surprise += 1.5 * std::max(exponent, 0);
    Matrix solution(d, y.cols());
    for (Index k = 0; k < y.cols(); ++k) {
      solution.col(k) = factor.solve(joint.col(d + k).head(d));
      const double error = joint(d + k, d + k) - solution.col(k).dot(joint.col(d + k).head(d));
      surprise += real(z.rows() - 1) * std::log(std::max(error, 1e-14));
    }
    misses = surprise < least ? 0 : misses + 1;
    if (misses > 0) continue;
    least = surprise;
    penalty = trial;
    coefficients = solution;
  }
  log_bayes_factor =
      (real(z.rows() - 1) * joint.diagonal().tail(y.cols()).array().max(1e-14).log().sum() - least) / 2;
}

}  // namespace ridgepursuit
