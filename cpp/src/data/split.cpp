#include "data/split.hpp"

#include "base/random.hpp"
#include "base/sort.hpp"
#include "base/statistics.hpp"
#include "data/ranked_column.hpp"
#include "data/row_order.hpp"

namespace ridgepursuit {
namespace {

/// One number for each row that tells its responses apart: y, or the index of its class.
Vector strata(Block rows) {
  return product(rows.y(), Vector::LinSpaced(rows.outputs(), 1, real(rows.outputs())));
}

/// Takes the units in order of their mean y, a hand of `folds` at a time. The heaviest unit of a hand goes to
/// the lightest fold, and so on.
std::vector<std::uint8_t> deal(Block rows, const std::vector<Index>& units, Index folds, Random random,
                               const Runner& runner) {
  const Vector weights = sums_by_label(rows.weights(), units);
  const Vector means = sums_by_label(strata(rows).cwiseProduct(rows.weights()), units).cwiseQuotient(weights);
  // Rounding must not tell apart means that are equal in exact arithmetic.
  const Vector keys = means.cast<float>().cast<double>();
  const Vector sizes = weights.cast<float>().cast<double>();
  const KeyedRows sorted = sort_keys(view(keys), runner);
  std::vector<std::uint8_t> fold_of_unit(weights.size());
  Vector totals = Vector::Zero(folds);
  std::vector<Index> hand;
  std::vector<Index> takers = indices(folds);
  for (Index end = weights.size(); end > 0; end -= folds) {
    hand.clear();
    for (Index i = std::max<Index>(end - folds, 0); i < end; ++i) hand.push_back(sorted[i].row);
    takers = shuffled(std::move(takers), random, runner);
    std::stable_sort(hand.begin(), hand.end(), [&](Index a, Index b) { return sizes[a] > sizes[b]; });
    std::stable_sort(takers.begin(), takers.end(), [&](Index a, Index b) { return totals[a] < totals[b]; });
    for (Index k = 0; k < count(hand); ++k) {
      fold_of_unit[hand[k]] = static_cast<std::uint8_t>(takers[k]);
      totals[takers[k]] += sizes[hand[k]];
    }
  }
  return fold_of_unit;
}

/// Fills the folds in the units' order. A unit goes where its middle row falls, and leaves no fold empty.
std::vector<std::uint8_t> deal_in_order(const Vector& sizes, Index folds) {
  std::vector<std::uint8_t> fold_of_unit(sizes.size());
  const double per_fold = sizes.sum() / real(folds);
  double before = sizes[0];
  for (Index unit = 1; unit < sizes.size(); before += sizes[unit++]) {
    const bool is_full = before + sizes[unit] / 2 > per_fold * (fold_of_unit[unit - 1] + 1);
    fold_of_unit[unit] = static_cast<std::uint8_t>(fold_of_unit[unit - 1] + (is_full ? 1 : 0));
  }
  return fold_of_unit;
}

}  // namespace

std::vector<std::uint8_t> folds_by_position(Index rows, Index folds) {
  std::vector<std::uint8_t> fold_of_row(rows);
  for (Index fold = 0; fold < folds; ++fold) {
    std::fill(fold_of_row.end() - rows * (fold + 1) / folds, fold_of_row.end() - rows * fold / folds,
              static_cast<std::uint8_t>(fold));
  }
  return fold_of_row;
}

Split::Split(Block rows, const Units& units, Index folds, std::uint64_t seed, Index round,
             const Runner& runner)
    : rows_(rows), units_(&units) {
  const DataPolicy& policy = *rows.source->space().policy;
  if (units.of_row.empty() && rows.size > policy.sample_rows && round == 0) {
    // Chance is even enough, and the first fold needs no copy of the rows.
    fold_of_row_ = folds_by_position(rows.size, folds);
  } else {
    const std::vector<Index> labels = units.of_row.empty() ? indices(rows.size) : units.of_row;
    const Vector sizes = label_counts(labels);
    const std::vector<std::uint8_t> fold_of_unit =
        units.are_timed() ? deal_in_order(sizes, folds)
                          : deal(rows, labels, std::min(folds, sizes.size()), Random(seed + round), runner);
    for (const Index label : labels) fold_of_row_.push_back(fold_of_unit[label]);
  }
  folds_ = *std::max_element(fold_of_row_.begin(), fold_of_row_.end()) + 1;
}

std::vector<Index> Split::held_rows(Index fold) const {
  std::vector<Index> held;
  for (Index i = 0; i < rows_.size; ++i) {
    if (fold_of_row_[i] == fold) held.push_back(i);
  }
  return held;
}

Fold Split::fold(Index fold, const Runner& runner) const {
  const std::vector<Index> held = held_rows(fold);
  const Index kept = rows_.size - count(held);
  Fold result;
  Block rows = rows_;
  if (held[0] < kept) {
    std::vector<Index> order = indices(rows.size);
    std::stable_partition(order.begin(), order.end(), [&](Index i) { return fold_of_row_[i] != fold; });
    result.storage = std::make_shared<const RowSource>(rows, order, runner);
    rows = result.storage->all();
  }
  result.train = rows.head(kept);
  result.held = rows.slice(kept, count(held));
  for (Index i = 0; units_->share_noise() && i < count(held); ++i)
    result.held_units.push_back(units_->of_row[held[i]]);
  return result;
}

double effective_rows(Block rows, const Units& units) {
  // A Gaussian's square has a mean square of 3.
  constexpr double kGaussianKurtosis = 3;
  const Matrix centered = rows.y().rowwise() - geometry_of(rows).linear.y_mean.transpose();
  const Vector squares = centered.rowwise().squaredNorm().cwiseProduct(rows.weights());
  const Vector by_unit = units.share_noise() ? sums_by_label(squares, units.of_row) : squares;
  return std::min(kGaussianKurtosis * effective_count(by_unit), real(by_unit.size()));
}

}  // namespace ridgepursuit
