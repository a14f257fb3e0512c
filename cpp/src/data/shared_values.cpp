#include "data/shared_values.hpp"

#include "base/statistics.hpp"

namespace ridgepursuit {
namespace {

/// Whether this share of the pairs of rows gives a row a partner, on average, at least half of the time.
bool has_many_ties(double share, Index rows) { return share * real(rows) > 0.5; }

/// The rows that agree in some columns.
struct Agreement {
  std::vector<Index> columns;
  std::vector<Index> labels;
  /// The share of pairs of rows that agree, and that would if the columns were independent.
  double observed = 0;
  double by_chance = 1;

  Agreement with(Index j, const RankedColumn& column, const Runner& runner) const {
    Agreement next{columns, joint_labels(labels, column.labels, runner), 0, by_chance * column.tie_share};
    next.columns.push_back(j);
    next.observed = share_of_ties(label_counts(next.labels));
    return next;
  }
};

/// One column may be a function of the other, such as its square, and then they count as one.
bool rise_together(const RankedColumn& a, const RankedColumn& b, const DataPolicy& policy) {
  return std::abs(dot(a.ranks, b.ranks)) > policy.repeat_correlation * a.ranks.norm() * b.ranks.norm();
}

/// The continuous columns whose values repeat, the finest first.
std::vector<Index> repeating_columns(const std::vector<RankedColumn>& columns, const DataPolicy& policy) {
  constexpr Index kMostTried = 6;
  std::vector<Index> chosen;
  for (const Index j : ascending_by(count(columns), [&](Index k) { return columns[k].tie_share; })) {
    const RankedColumn& column = columns[j];
    if (!column.is_category && column.tie_share < policy.chance_share && count(chosen) < kMostTried &&
        has_many_ties(column.tie_share, column.ranks.size()))
      chosen.push_back(j);
  }
  return chosen;
}

}  // namespace

std::vector<Index> joint_labels(const std::vector<Index>& a, const std::vector<Index>& b,
                                const Runner& runner) {
  return labels_by_rank(
      Vector::NullaryExpr(count(a), [&](Index i) { return real(a[i]) * real(count(a)) + real(b[i]); }),
      runner);
}

std::vector<Index> columns_that_rows_share(const std::vector<RankedColumn>& columns, const DataPolicy& policy,
                                           const Runner& runner) {
  const std::vector<Index> tried = repeating_columns(columns, policy);
  Agreement best;
  for (Index a = 0; a < count(tried); ++a) {
    const RankedColumn& first = columns[tried[a]];
    const Agreement alone{{tried[a]}, first.labels, first.tie_share, first.tie_share};
    for (Index b = a + 1; b < count(tried); ++b) {
      if (rise_together(first, columns[tried[b]], policy)) continue;
      Agreement pair = alone.with(tried[b], columns[tried[b]], runner);
      if (has_many_ties(pair.observed - pair.by_chance, first.ranks.size()) &&
          pair.observed / pair.by_chance > best.observed / best.by_chance)
        best = std::move(pair);
    }
  }
  // A column joins if most of the agreeing rows agree in it too, which makes chance a poorer explanation.
  for (Index j = 0; j < count(columns) && !best.columns.empty(); ++j) {
    if (j == best.columns[0] || j == best.columns[1]) continue;
    Agreement wider = best.with(j, columns[j], runner);
    if (wider.observed > best.observed * (1 + columns[j].tie_share) / 2) best = std::move(wider);
  }
  return best.by_chance < policy.chance_share * best.observed ? best.columns : std::vector<Index>();
}

}  // namespace ridgepursuit
