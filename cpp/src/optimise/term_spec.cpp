#include "optimise/term_spec.hpp"

namespace ridgepursuit {

TermSpec::TermSpec(const Options& options, const RowSource& sample)
    : geometry_(&sample.geometry),
      has_atoms_(options.family != Family::smoother),
      max_inputs_(options.max_inputs > 0 ? options.max_inputs : sample.z.cols()),
      lengths_{1} {
  if (!has_atoms_) return;
  const RidgeletOptions& ridgelet = options.ridgelet;
  is_range_ = true;
  if (options.family == Family::sigmoid) {
    lengths_ = {0.01, 200};
    return;
  }
  mother_.order = ridgelet.order > 0 ? ridgelet.order : static_cast<int>(ceil_div(sample.z.cols(), 2));
  if (ridgelet.dilations.empty()) {
    // The finest scale that n rows resolve in one dimension shrinks as n^(-1/3).
    lengths_ = {0.05, std::max(1.0, 0.8 * std::cbrt(real(sample.training_rows)))};
    return;
  }
  const Scaling& scaling = sample.scaling;
  cube_sides_ = (scaling.seen_high.cwiseMin(scaling.clip_high) - scaling.seen_low.cwiseMax(scaling.clip_low))
                    .cwiseQuotient(scaling.scale);
  lengths_ = ridgelet.dilations;
  is_range_ = ridgelet.dilations_are_range;
  std::sort(lengths_.begin(), lengths_.end());
}

std::vector<Index> TermSpec::support(const MatrixRef& directions) const {
  std::vector<Index> inputs = geometry_->varying;
  if (!is_sparse()) return inputs;
  const Vector size = directions.rowwise().squaredNorm();
  std::stable_sort(inputs.begin(), inputs.end(), [&](Index a, Index b) { return size[a] > size[b]; });
  inputs.resize(max_inputs_);
  std::sort(inputs.begin(), inputs.end());
  return inputs;
}

double TermSpec::length(const VectorRef& direction) const {
  return std::max(
      cube_sides_.size() > 0 ? direction.cwiseProduct(cube_sides_).norm() : geometry_->deviation(direction),
      1e-150);
}

double TermSpec::rescaling(const VectorRef& direction) const {
  const double now = length(direction);
  if (is_range_) return std::clamp(now, lengths_.front(), lengths_.back()) / now;
  const auto distance = [&](double allowed) { return std::abs(std::log(allowed / now)); };
  return *std::min_element(lengths_.begin(), lengths_.end(), [&](double a, double b) {
    return distance(a) < distance(b);
  }) / now;
}

std::vector<double> TermSpec::trial_lengths(const VectorRef& direction) const {
  if (!is_range_) return lengths_;
  const double per_deviation = length(direction) / geometry_->deviation(direction);
  std::vector<double> trials;
  for (const double deviations : {0.5, 1.0, 2.0, 4.0}) {
    const double steepness = mother_.is_sigmoid() ? 2 * deviations : deviations;
    trials.push_back(std::clamp(steepness * per_deviation, lengths_.front(), lengths_.back()));
  }
  trials.erase(std::unique(trials.begin(), trials.end()), trials.end());
  return trials;
}

Vector TermSpec::held_normal(const VectorRef& direction, const VectorRef& descent) const {
  const double now = length(direction);
  const bool growing = direction.dot(descent) > 0;
  if (is_range_ && (growing ? now < 0.999 * lengths_.back() : now > 1.001 * lengths_.front())) {
    return Vector::Zero(direction.size());
  }
  if (cube_sides_.size() > 0) return cube_sides_.cwiseAbs2().cwiseProduct(direction).normalized();
  return product(geometry_->covariance(), direction).normalized();
}

}  // namespace ridgepursuit
