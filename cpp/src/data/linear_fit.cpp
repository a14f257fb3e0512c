#include "data/linear_fit.hpp"

#include <cmath>

#include "data/row_source.hpp"

namespace ridgepursuit {
namespace {

Matrix joint_covariance(Block rows, const Vector& mean, const Runner& runner) {
  constexpr Index kBlock = 256;
  const Index size = mean.size();
  const auto sum_part = [&](Index first, Index part) {
    Matrix sum = Matrix::Zero(size, size);
    Matrix scratch;
    for (Index at = first; at < first + part; at += kBlock) {
      runner.poll();
      const Block some = rows.slice(at, std::min(kBlock, first + part - at));
      const MatrixRef z = some.dense(scratch);
      const MatrixRef y = some.y();
      Matrix centered(size, some.size);
      for (Index i = 0; i < some.size; ++i) {
        const double root = std::sqrt(some.weights()[i]);
        for (Index j = 0; j < z.cols(); ++j) centered(j, i) = (z(i, j) - mean[j]) * root;
        for (Index j = z.cols(); j < size; ++j) centered(j, i) = (y(i, j - z.cols()) - mean[j]) * root;
      }
      add_outer(sum, centered);
    }
    return sum;
  };
  Matrix total =
      runner.sum_parts(rows.size, std::max<Index>(1024, 8 * size), real(size * size) / 20, sum_part);
  mirror_upper(total);
  return total / rows.weights().sum();
}

}  // namespace

LinearFit::LinearFit(Block rows, const Runner& runner)
    : z_mean(rows.accumulate(rows.weights()) / rows.weights().sum()),
      y_mean(cross(rows.y(), rows.weights()) / rows.weights().sum()),
      coefficients(Matrix::Zero(rows.inputs(), rows.outputs())) {
  const DataPolicy& policy = *rows.source->space().policy;
  const Index d = rows.inputs();
  Vector mean(d + rows.outputs());
  mean.head(d) = z_mean;
  mean.tail(rows.outputs()) = y_mean;
  const Matrix joint = joint_covariance(rows, mean, runner);
  covariance = joint.topLeftCorner(d, d);
  double least = kInfinity;
  for (int exponent = 2, misses = 0;
       exponent >= policy.least_penalty_exponent && misses < policy.penalty_patience; --exponent) {
    runner.poll();
    const double trial = std::pow(10.0, exponent);
    const Cholesky factor(covariance + trial * Matrix::Identity(d, d));
    if (!factor.ok()) break;
    // -2 log evidence = (n - 1) log(penalised error) + log det(I + covariance / penalty), for each output.
    double surprise = real(rows.outputs()) * (factor.pivots() / trial).array().log().sum();

    Matrix solution(d, rows.outputs());
    for (Index k = 0; k < rows.outputs(); ++k) {
      solution.col(k) = factor.solve(joint.col(d + k).head(d));
      const double error = joint(d + k, d + k) - solution.col(k).dot(joint.col(d + k).head(d));
      surprise += real(rows.size - 1) * std::log(std::max(error, 1e-14));
    }
    misses = surprise < least ? 0 : misses + 1;
    if (misses > 0) continue;
    least = surprise;
    penalty = trial;
    coefficients = solution;
  }
}

Matrix LinearFit::predict(Block rows) const {
  Matrix values = rows.project(coefficients);
  for (Index k = 0; k < values.cols(); ++k)
    values.col(k).array() += y_mean[k] - z_mean.dot(coefficients.col(k));
  return values;
}

}  // namespace ridgepursuit
