#include "objective/objective.hpp"

#include "objective/class_mix.hpp"

namespace ridgepursuit {

Target Target::head(Index size) const {
  const Block part = rows.head(size);
  return {part, residual.head(part.size), weights.head(part.size),
          fitted.head(std::min(part.size, fitted.size()))};
}

ResponseUnits Objective::response_units() const {
  if (kind() == LossKind::log_loss) return ResponseUnits::none;
  if (has_log_link()) return ResponseUnits::relative;
  return adapts() ? ResponseUnits::robust : ResponseUnits::standard;
}

void Objective::measure_responses(Block rows) {
  link_limits_ = Eigen::Vector2d(-kInfinity, kInfinity).replicate(1, outputs());
  for (Index k = 0; has_log_link() && k < outputs(); ++k) {
    link_limits_(0, k) = std::log(rows.y().col(k).minCoeff() / policy_->response_reach);
    // The standardised mean is 1, unless all are 0.
    link_limits_(1, k) = std::log(std::max(rows.y().col(k).maxCoeff(), 1.0) * policy_->response_reach);
  }
  if (kind() == LossKind::gamma || kind() == LossKind::log_loss) return;
  const Scaling& scaling = rows.source->space().scaling;
  const Vector units = has_log_link() ? Vector(scaling.y_center.array().exp()) : scaling.y_scale;
  const double power = is_least_squares() ? 2 : 1;
  const Vector relative = (units / units.maxCoeff()).array().pow(power);
  metric_unit_ = std::pow(units.maxCoeff(), power) * relative.mean();
  if (outputs() > 1) output_shares_ = relative / relative.sum();
}

Vector Objective::reported_metric(const MatrixRef& y, const MatrixRef& eta) const {
  if (!has_several_units()) return metric(y, eta);
  const Loss single(kind(), quantile(), 1);
  Vector losses = Vector::Zero(y.rows());
  for (Index k = 0; k < outputs(); ++k) losses += output_shares_[k] * single.metric(y.col(k), eta.col(k));
  return losses;
}

Matrix Objective::bounded(Matrix eta) const {
  for (Index k = 0; has_log_link() && k < outputs(); ++k)
    eta.col(k) = eta.col(k).cwiseMax(link_limits_(0, k)).cwiseMin(link_limits_(1, k));
  return eta;
}

Matrix Objective::diagonal_curvature(const MatrixRef& y, const MatrixRef& eta) const {
  Matrix values = curvature(y, eta);
  if (link() == Link::softmax) values -= values.cwiseAbs2();
  return values;
}

Target Objective::working_target(Block rows, const Matrix& eta, const Vector& loadings) const {
  if (is_least_squares() && eta.cols() == 1) return {rows, rows.y() - eta, rows.weights()};
  const Matrix pulls = pull(rows.y(), eta);
  Matrix by_output = curvature(rows.y(), eta);
  for (Index i = 0; has_log_link() && i < pulls.size(); ++i) {
    // Newton's step for a large y overshoots it exponentially. This curvature makes the step land on it.
    const double excess = pulls(i) / by_output(i);
    if (excess > 0) by_output(i) *= excess / std::log1p(excess);
  }
  Array along = product(by_output, loadings.cwiseAbs2());
  if (link() == Link::softmax) along -= product(by_output, loadings).array().square();
  along = along.max(policy_->least_working_weight * along.mean() + 1e-100);
  return {rows, product(pulls, loadings).array() / along, rows.weights().array() * along};
}

Matrix Objective::output_mix(const Matrix& curvature, Block rows, Index k) const {
  if (link() == Link::softmax)
    return rows.weights().cwiseSqrt().asDiagonal() * class_mixes(curvature, k, mixes(), rows.first);
  Matrix mix = Matrix::Zero(rows.size, outputs());
  mix.col(k) = curvature.col(k).cwiseProduct(rows.weights()).cwiseSqrt();
  return mix;
}

NoiseSums Objective::noise_sums(Block rows, const MatrixRef& eta, const Matrix& pulls) const {
  const VectorRef w = rows.weights();
  const bool has_labels = kind() == LossKind::log_loss;
  // A label's variance is its curvature, for which the size of its pull stands in.
  const Matrix curvatures = has_labels ? Matrix(pulls.cwiseAbs()) : curvature(rows.y(), eta);
  NoiseSums sums;
  for (Index k = 0; k < outputs(); ++k) {
    const Vector weighted = w.cwiseProduct(has_labels ? curvatures.col(k) : pulls.col(k));
    sums += {has_labels ? dot(weighted, w) : dot(weighted, weighted), dot(w, curvatures.col(k))};
  }
  return sums;
}

double Objective::dispersion(const NoiseSums& sums, double used) const {
  if (kind() == LossKind::log_loss) return std::max(sums.scatter / (sums.curvature + 1e-300), 1.0);
  return std::max(sums.scatter / sums.curvature / std::max(1 - used, policy_->least_unused), 1e-28);
}

double Objective::leverage(double dispersion, double mean_deviance) const {
  return is_least_squares() ? 1 : dispersion / (mean_deviance + 1e-300);
}

double Objective::best_length(const MatrixRef& y, const Matrix& start, const Matrix& change,
                              const VectorRef& weights) const {
  constexpr int kBisections = 6;
  const auto still_falls = [&](double length) {
    return cross(Matrix(pull(y, start + length * change).cwiseProduct(change)), weights).sum() >= 0;
  };
  if (still_falls(1)) return 1;
  double length = 0.5;
  for (int k = 2; k <= kBisections; ++k) length += std::ldexp(still_falls(length) ? 1 : -1, -k);
  return length;
}

Vector Objective::best_shift(Block rows, const Matrix& eta, const Runner& runner) const {
  if (adapts()) return constant(rows.y() - eta, rows.weights());
  // Newton's method, with steps short enough that it cannot overshoot far.
  constexpr int kMostSteps = 40;
  constexpr double kBalanced = 1e-10;
  Vector shift = Vector::Zero(outputs());
  for (int step = 0; step < kMostSteps; ++step) {
    // The Hessian, with the gradient as a last column.
    const Matrix sums = runner.sum_parts(rows.size, 4096, 10 * real(outputs()), [&](Index first, Index size) {
      const Block part = rows.slice(first, size);
      const Matrix shifted = bounded(eta.middleRows(first, size).rowwise() + shift.transpose());
      const Matrix curvatures = curvature(part.y(), shifted);
      Matrix own(outputs(), outputs() + 1);
      own.leftCols(outputs()) = cross(curvatures, part.weights()).col(0).asDiagonal();
      if (link() == Link::softmax)
        own.leftCols(outputs()) -= cross(curvatures, Matrix(part.weights().asDiagonal() * curvatures));
      own.rightCols(1) = cross(pull(part.y(), shifted), part.weights());
      return own;
    });
    if (sums.rightCols(1).norm() < kBalanced * real(rows.size)) break;
    Matrix hessian = sums.leftCols(outputs());
    hessian.diagonal().array() += kBalanced * real(rows.size);
    const Cholesky factor(std::move(hessian));
    if (!factor.ok()) break;
    const Vector change = factor.solve(sums.rightCols(1));
    shift += change / std::max(change.cwiseAbs().maxCoeff(), 1.0);
  }
  return shift;
}

}  // namespace ridgepursuit
