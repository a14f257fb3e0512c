#include "data/copies.hpp"

#include <map>

#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

/// The only column in which two rows differ, or -1.
Index sole_difference(const std::vector<InputVector>& cells, Index a, Index b) {
  Index found = -1;
  for (Index j = 0; j < count(cells); ++j) {
    if (sort_key(cells[j][a]) == sort_key(cells[j][b])) continue;
    if (found >= 0) return -1;
    found = j;
  }
  return found;
}

/// The copies of a row that chance would give. Where rows repeat by chance, others miss by a single cell, and
/// each of those had the odds of that cell's value to match.
double chance_copies(const SortedRows& sorted, Index row, Index stride) {
  std::map<Index, double> misses;
  for (Index i = 0; i < count(sorted.rows); i += stride) {
    const Index column = sole_difference(sorted.cells, row, sorted.rows[i]);
    if (column >= 0) misses[column] += real(stride);
  }
  double expected = 0;
  for (const auto& [column, rows] : misses) {
    std::array<double, 2> others{1, 0};
    const InputVector cells = sorted.cells[column];
    for (Index i = 0; i < count(sorted.rows); i += stride) {
      if (!sorted.is_copy[i] && sorted.rows[i] != row)
        ++others[sort_key(cells[sorted.rows[i]]) == sort_key(cells[row]) ? 1 : 0];
    }
    expected += rows * others[1] / others[0];
  }
  return expected;
}

/// The median share of a row's copies that chance explains, over a few evenly spaced rows that have some.
double share_by_chance(const SortedRows& sorted, const DataPolicy& policy, const Runner& runner) {
  constexpr Index kProbes = 15;
  std::vector<Index> originals;
  for (Index i = 1; i < count(sorted.rows); ++i) {
    if (sorted.is_copy[i] && !sorted.is_copy[i - 1]) originals.push_back(i - 1);
  }
  Vector shares(std::min(kProbes, count(originals)));
  runner.for_each(shares.size(), 20 * real(count(sorted.rows)), [&](Index k) {
    const auto original =
        sorted.is_copy.begin() + originals[(2 * k + 1) * count(originals) / (2 * shares.size())];
    const Index copies = std::find(original + 1, sorted.is_copy.end(), false) - original - 1;
    shares[k] = chance_copies(sorted, sorted.rows[original - sorted.is_copy.begin()],
                              ceil_div(count(sorted.rows), policy.sample_rows)) /
                real(copies);
  });
  return median(shares);
}

}  // namespace

Vector merge_copies(SortedRows& sorted, const Data& data, const DataPolicy& policy, const Runner& runner) {
  const Index distinct = std::count(sorted.is_copy.begin(), sorted.is_copy.end(), false);
  // A few points that each have many copies are a design, measured without noise.
  const bool is_design = count(sorted.rows) > distinct * distinct;
  if (distinct == count(sorted.rows) || is_design ||
      share_by_chance(sorted, policy, runner) > policy.chance_share)
    return {};
  const auto weight = [&](Index row) { return data.weights.data != nullptr ? data.weights[row] : 1; };
  double heaviest = 0;
  for (const Index row : sorted.rows) heaviest = std::max(heaviest, weight(row));
  Vector weights = Vector::Zero(data.x.rows);
  std::vector<Index> kept;
  for (Index i = 0; i < count(sorted.rows); ++i) {
    if (!sorted.is_copy[i]) kept.push_back(sorted.rows[i]);
    weights[kept.back()] += std::max(weight(sorted.rows[i]) / heaviest, std::numeric_limits<double>::min());
  }
  sorted.rows = std::move(kept);
  sorted.is_copy.clear();
  return weights;
}

}  // namespace ridgepursuit
