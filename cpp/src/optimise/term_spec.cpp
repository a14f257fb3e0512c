#include "optimise/term_spec.hpp"

#include "base/statistics.hpp"
#include "optimise/spline_fit.hpp"

namespace ridgepursuit {

TermSpec::TermSpec(const Options& options, Block rows, const SolverPolicy& policy)
    : policy_(&policy),
      space_(&rows.source->space()),
      inputs_(geometry().varying),
      columns_(geometry().columns),
      groups_(geometry().groups),
      most_columns_(options.max_inputs > 0 ? options.max_inputs : rows.inputs()),
      has_atoms_(options.family != Family::smoother) {
  if (!has_atoms_) return;
  const RidgeletOptions& ridgelet = options.ridgelet;
  is_range_ = true;
  if (options.family == Family::sigmoid) {
    lengths_ = {policy.least_sigmoid_steepness, policy.most_sigmoid_steepness};
    return;
  }
  mother_.order = ridgelet.order > 0 ? ridgelet.order : static_cast<int>(ceil_div(rows.inputs(), 2));
  if (ridgelet.dilations.empty()) {
    lengths_ = {policy.least_dilation,
                std::max(1.0, policy.most_dilation_factor * std::cbrt(real(rows.size)))};
    return;
  }
  const Scaling& scaling = space_->scaling;
  cube_sides_ = (scaling.seen_high.cwiseMin(scaling.clip_high) - scaling.seen_low.cwiseMax(scaling.clip_low))
                    .cwiseQuotient(scaling.scale);
  lengths_ = ridgelet.dilations;
  is_range_ = ridgelet.dilations_are_range;
  std::sort(lengths_.begin(), lengths_.end());
}

TermSpec TermSpec::detail_of(Index input) const {
  TermSpec detail = *this;
  detail.inputs_ = {input};
  detail.columns_ = detail.groups_ = {detail.inputs_};
  detail.is_detail_ = true;
  return detail;
}

std::vector<Index> TermSpec::support(const MatrixRef& directions) const {
  if (!is_sparse()) return inputs_;
  std::vector<Index> largest = ascending_by(count(columns_), [&](Index c) {
    double size = 0;
    for (const Index j : columns_[c]) {
      // Levels have one scale, however rare they are.
      const double variance = space_->layout.is_level(j) ? geometry().covariance()(j, j) : 1;
      for (Index axis = 0; axis < directions.cols(); ++axis) size += variance * square(directions(j, axis));
    }
    return -size;
  });
  largest.resize(most_columns_);
  std::sort(largest.begin(), largest.end());
  std::vector<Index> inputs;
  for (const Index c : largest) inputs.insert(inputs.end(), columns_[c].begin(), columns_[c].end());
  return inputs;
}

Shape TermSpec::blank_spline(const MatrixRef& t, const Matrix& directions, Index intervals,
                             const Runner& runner) const {
  return ridgepursuit::blank_spline(t, intervals, space_->needs_fences(directions), *policy_, runner);
}

double TermSpec::length(const VectorRef& direction) const {
  return std::max(
      cube_sides_.size() > 0 ? direction.cwiseProduct(cube_sides_).norm() : geometry().deviation(direction),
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
  const double per_deviation = length(direction) / geometry().deviation(direction);
  std::vector<double> trials;
  for (int k = 0; k < policy_->trial_lengths; ++k) {
    const double deviations = std::ldexp(policy_->least_trial_length, k);
    const double steepness = mother_.is_sigmoid() ? 2 * deviations : deviations;
    trials.push_back(std::clamp(steepness * per_deviation, lengths_.front(), lengths_.back()));
  }
  trials.erase(std::unique(trials.begin(), trials.end()), trials.end());
  return trials;
}

Vector TermSpec::held_normal(const VectorRef& direction, const VectorRef& descent) const {
  const double now = length(direction);
  const bool growing = direction.dot(descent) > 0;
  if (is_range_ && (growing ? now < (1 - policy_->length_slack) * lengths_.back() : now > (1 + policy_->length_slack) * lengths_.front())) {
    return Vector::Zero(direction.size());
  }
  if (cube_sides_.size() > 0) return cube_sides_.cwiseAbs2().cwiseProduct(direction).normalized();
  return product(geometry().covariance(), direction).normalized();
}

}  // namespace ridgepursuit
