#include "data/real_tails.hpp"

#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

bool is_fenced(const Scaling& scaling, Index j) {
  return scaling.clip_low[j] < scaling.clip_high[j] &&
         (scaling.clip_low[j] > scaling.seen_low[j] || scaling.clip_high[j] < scaling.seen_high[j]);
}

/// The first rows on which an input is clipped, and by how many of its scales.
struct FarRows {
  FarRows(Block from, Index j, Index most) {
    const Scaling& scaling = from.source->space().scaling;
    Vector scratch;
    const VectorRef x = from.input(j, scratch);
    for (Index i = 0; i < from.size && count(rows) < most; ++i) {
      const double beyond = x[i] - std::clamp(x[i], scaling.clip_low[j], scaling.clip_high[j]);
      if (beyond == 0) continue;
      rows.push_back(i);
      excess.push_back(beyond / scaling.scale[j]);
    }
  }

  std::vector<Index> rows;
  std::vector<double> excess;
};

/// Whether the line would err less on the far rows if it followed them, at `slope` for each output.
bool line_extends(const FarRows& far, const Matrix& errors, const Vector& slope, const VectorRef& weights,
                  const DataPolicy& policy) {
  double gain = 0;
  for (Index i = 0; i < errors.rows(); ++i) {
    const Vector error = errors.row(i);
    const Vector change = far.excess[i] * slope;
    gain +=
        weights[i] * (error.norm() - Vector(error - change).norm() - policy.tail_gain_share * change.norm());
  }
  return gain > 0;
}

/// Whether far rows that are neighbours have similar errors, by von Neumann's ratio. Any curve gives that.
bool errors_have_pattern(const FarRows& far, const Matrix& errors, const DataPolicy& policy) {
  const std::vector<Index> order = ascending_by(errors.rows(), [&](Index i) { return far.excess[i]; });
  double steps = 0;
  double squares = 1e-300;
  for (Index k = 0; k < errors.cols(); ++k) {
    const double mean = errors.col(k).mean();
    for (Index i = 0; i < errors.rows(); ++i) {
      squares += square(errors(i, k) - mean);
      if (i > 0) steps += square(errors(order[i], k) - errors(order[i - 1], k));
    }
  }
  return steps > 0 && (1 - steps / (2 * squares)) * std::sqrt(errors.rows()) > policy.tail_pattern_errors;
}

}  // namespace

std::vector<Index> find_real_tails(Block rows, bool has_log_link, const Runner& runner) {
  const InputSpace& space = rows.source->space();
  const DataPolicy& policy = *space.policy;
  std::vector<Index> fenced;
  for (Index j = 0; j < rows.inputs(); ++j) {
    if (is_fenced(space.scaling, j)) fenced.push_back(j);
  }
  if (fenced.empty()) return {};
  const auto standardised = [&](const std::vector<Index>& chosen) {
    RowSource copy(rows, chosen, runner);
    copy.standardise(space.scaling, has_log_link, runner);
    return copy;
  };
  const Block some = moment_rows(rows);
  Vector tame_weights = some.weights();
  for (const Index j : fenced) {
    for (const Index i : FarRows(some, j, some.size).rows) tame_weights[i] = 0;
  }
  if (tame_weights.sum() == 0) return {};
  RowSource tame = standardised(indices(some.size));
  tame.set_weights(std::move(tame_weights));
  const LinearFit line(tame.all(), runner);

  std::vector<Index> real_tails;
  for (const Index j : fenced) {
    runner.poll();
    const FarRows far(rows, j, policy.small_sample_rows);
    const RowSource copy = standardised(far.rows);
    const Matrix errors = copy.all().y() - line.predict(copy.all());
    if (line_extends(far, errors, line.coefficients.row(j), copy.all().weights(), policy) ||
        errors_have_pattern(far, errors, policy))
      real_tails.push_back(j);
  }
  return real_tails;
}

}  // namespace ridgepursuit
