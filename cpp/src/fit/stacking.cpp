#include "fit/stacking.hpp"

#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

/// Half the Hessian of the weighted deviance by the features' weights.
Matrix stacking_hessian(const Matrix& features, const Matrix& curvature, const Vector& row_weights,
                        Link link) {
  const Index n = curvature.rows();
  const Vector by_cell = (row_weights.asDiagonal() * curvature).reshaped();
  Matrix hessian = cross(features, Matrix(by_cell.asDiagonal() * features));
  if (link != Link::softmax) return hessian;
  Matrix means = Matrix::Zero(n, features.cols());
  for (Index k = 0; k < curvature.cols(); ++k)
    means += curvature.col(k).asDiagonal() * features.middleRows(k * n, n);
  return hessian - cross(means, Matrix(row_weights.asDiagonal() * means));
}

/// Newton's method, under a standard normal prior on each weight.
Vector best_weights(const JudgedQueries& queries, const Matrix& features, const Vector& row_weights,
                    Objective objective) {
  constexpr int kMostSteps = 20;
  constexpr double kConverged = 1e-2;
  Vector weights = Vector::Zero(features.cols());
  Matrix eta = queries.estimates.eta;
  for (int step = 0; step < kMostSteps; ++step) {
    objective.adapt(queries.y, eta, row_weights);
    const Matrix curvature = objective.curvature(queries.y, eta);
    const Vector pulls = (row_weights.asDiagonal() * objective.pull(queries.y, eta)).reshaped();
    const double dispersion = objective.kind() == LossKind::log_loss
                                  ? row_weights.squaredNorm() / row_weights.sum()
                                  : pulls.squaredNorm() / cross(curvature, row_weights).sum();
    Matrix hessian = stacking_hessian(features, curvature, row_weights, objective.link());
    hessian.diagonal().array() += dispersion + 1e-12 * hessian.trace();
    const Cholesky factor(std::move(hessian));
    if (!factor.ok()) break;
    const Vector change = factor.solve(cross(features, pulls) - dispersion * weights);
    const Matrix move = product(features, change).reshaped(eta.rows(), eta.cols());
    const double length = objective.best_length(queries.y, eta, move, row_weights);
    weights += length * change;
    eta += length * move;
    if (length * change.norm() < kConverged * weights.norm()) break;
  }
  return weights;
}

/// No kernel may count against its estimate. Leaving a row out moves the mean of the others away from it,
/// which a negative weight would exploit.
Vector sound_weights(const JudgedQueries& queries, Matrix features, const Vector& row_weights,
                     const Objective& objective) {
  const Index kernels = count(queries.estimates.means);
  for (;;) {
    Vector weights = best_weights(queries, features, row_weights, objective);
    Index worst = 0;
    if (!(weights.head(kernels).minCoeff(&worst) < 0)) return weights;
    features.col(worst).setZero();
  }
}

/// Under squared error, the few rows that every estimate misses by far would decide alone, and by chance.
/// They count only as much as the others' worst.
Vector tamed_weights(const JudgedQueries& queries, const Policy& policy) {
  Array least = (queries.y - queries.estimates.fits).array().square();
  for (const Matrix& mean : queries.estimates.means) least = least.min((queries.y - mean).array().square());
  const double most = weighted_quantile(least.matrix(), queries.weights, 1 - policy.tamed_share) + 1e-300;
  return queries.weights.array() * (most / least.max(most));
}

}  // namespace

Vector fit_stacking(const JudgedQueries& queries, const Objective& objective, const Policy& policy) {
  Matrix features = queries.estimates.features();
  const Index n = queries.y.rows();
  if (queries.first_half == 0 || queries.first_half == n) return Vector::Zero(features.cols());
  const Vector row_weights = objective.is_least_squares() ? tamed_weights(queries, policy) : queries.weights;
  // A mean needs no shift, and tamed rows would ask for a wrong one.
  if (objective.is_least_squares()) features.rightCols(1).setZero();
  // Each half is corrected with the other's weights, and the mean of the two stays.
  Vector in_first = row_weights;
  in_first.tail(n - queries.first_half).setZero();
  const Vector of_first = sound_weights(queries, features, in_first, objective);
  const Vector of_second = sound_weights(queries, features, row_weights - in_first, objective);
  const Matrix& eta = queries.estimates.eta;
  Matrix correction = product(features, of_first).reshaped(n, eta.cols());
  correction.topRows(queries.first_half) =
      product(features, of_second).reshaped(n, eta.cols()).topRows(queries.first_half);

  const auto losses = [&](const Matrix& at) { return objective.metric(queries.y, objective.bounded(at)); };
  const Estimate ratio = estimate_ratio(losses(eta + correction), losses(eta), row_weights, queries.units);
  const Estimate gain{1 - ratio.mean, ratio.error};
  if (!gain.exceeds(policy.correction_errors)) return Vector::Zero(features.cols());
  return (of_first + of_second) / 2 * (1 - std::pow(policy.correction_errors * gain.error / gain.mean, 4));
}

}  // namespace ridgepursuit
