#include "fit/stacking.hpp"

namespace ridgepursuit {
namespace {

/// Half the Hessian of the weighted deviance by the features' weights.
Matrix stacking_hessian(const JudgedQueries& queries, const Matrix& features, const Matrix& eta,
                        const Objective& objective) {
  const Matrix curvature = objective.curvature(queries.y, eta);
  const Vector by_cell = (queries.weights.asDiagonal() * curvature).reshaped();
  Matrix hessian = cross(features, Matrix(by_cell.asDiagonal() * features));
  if (objective.link() != Link::softmax) return hessian;
  Matrix means = Matrix::Zero(eta.rows(), features.cols());
  for (Index k = 0; k < eta.cols(); ++k)
    means += curvature.col(k).asDiagonal() * features.middleRows(k * eta.rows(), eta.rows());
  return hessian - cross(means, Matrix(queries.weights.asDiagonal() * means));
}

/// Newton's method. A few prior rows for each feature hold near-equal ones to near-equal weights.
Vector best_weights(const JudgedQueries& queries, Objective objective) {
  constexpr double kPriorRows = 5;
  constexpr int kMostSteps = 20;
  constexpr double kConverged = 1e-3;
  const Matrix features = queries.estimates.features();
  Vector weights = Vector::Zero(features.cols());
  Matrix eta = queries.estimates.eta;
  for (int step = 0; step < kMostSteps; ++step) {
    objective.adapt(queries.y, eta, queries.weights);
    Matrix hessian = stacking_hessian(queries, features, eta, objective);
    const Vector prior = hessian.diagonal().cwiseAbs() * (kPriorRows / real(eta.rows())) +
                         Vector::Constant(weights.size(), 1e-12 * hessian.trace() + 1e-300);
    hessian.diagonal() += prior;
    const Vector pulls = (queries.weights.asDiagonal() * objective.pull(queries.y, eta)).reshaped();
    const Cholesky factor(std::move(hessian));
    if (!factor.ok()) break;
    const Vector change = factor.solve(cross(features, pulls) - prior.cwiseProduct(weights));
    const Matrix move = product(features, change).reshaped(eta.rows(), eta.cols());
    const double length = objective.best_length(queries.y, eta, move, queries.weights);
    weights += length * change;
    eta += length * move;
    if (length * change.norm() < kConverged * weights.norm()) break;
  }
  return weights;
}

}  // namespace

Vector fit_stacking(const JudgedQueries& queries, const Objective& objective, const Policy& policy) {
  const Vector weights = best_weights(queries, objective);
  const auto losses = [&](const Matrix& eta) {
    return Criterion(policy).capped(objective.metric(queries.y, eta), queries.weights);
  };
  const Estimate ratio = estimate_ratio(losses(queries.corrected(weights, objective).eta), losses(queries.estimates.eta),
                                        queries.weights, queries.units);
  const Estimate gain{1 - ratio.mean, ratio.error};
  if (!gain.exceeds(policy.correction_errors)) return Vector::Zero(weights.size());
  return weights * (1 - square(policy.correction_errors * gain.error / gain.mean));
}

}  // namespace ridgepursuit
