#include "objective/objective.hpp"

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

double Objective::metric_unit(const Scaling& scaling) const {
  if (kind() == LossKind::gamma || kind() == LossKind::log_loss) return 1;
  double sum = 0;
  for (Index k = 0; k < outputs(); ++k) {
    const double unit = has_log_link() ? std::exp(scaling.y_center[k]) : scaling.y_scale[k];
    sum += is_least_squares() ? square(unit) : unit;
  }
  return sum / real(outputs());
}

Target Objective::working_target(Block rows, const Matrix& eta, const Vector& loadings) const {
  if (is_least_squares() && eta.cols() == 1) return {rows, rows.y() - eta, rows.weights()};
  const Matrix by_output = curvature(rows.y(), eta);
  Array along = product(by_output, loadings.cwiseAbs2());
  if (link() == Link::softmax) along -= product(by_output, loadings).array().square();
  along = along.max(policy_->least_working_weight * along.mean() + 1e-100);
  return {rows, product(pull(rows.y(), eta), loadings).array() / along, rows.weights().array() * along};
}

Matrix Objective::output_mix(const Matrix& curvature, const VectorRef& weights, Index k) const {
  Matrix mix(curvature.rows(), curvature.cols());
  const Vector root = curvature.col(k).cwiseProduct(weights).cwiseSqrt();
  const double coupling = link() == Link::softmax ? 1 : 0;
  for (Index other = 0; other < mix.cols(); ++other) {
    const double own = other == k ? 1 : 0;
    for (Index i = 0; i < mix.rows(); ++i) mix(i, other) = root[i] * (own - coupling * curvature(i, other));
  }
  return mix;
}

double Objective::dispersion(double squared_pulls, double curvature, double used) const {
  return std::max(squared_pulls / curvature / std::max(1 - used, policy_->least_unused_for_dispersion),
                  1e-28);
}

double Objective::leverage(double dispersion, double unused, double mean_deviance) const {
  if (is_least_squares()) return 1;
  return std::min(dispersion * unused * responses() / (mean_deviance + 1e-300),
                  estimates_dispersion() ? policy_->most_leverage : 1e6);
}

}  // namespace ridgepursuit
