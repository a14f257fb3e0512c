#include "data/units.hpp"

#include <optional>

#include "base/require.hpp"
#include "base/statistics.hpp"
#include "data/close_rows.hpp"
#include "data/shared_values.hpp"

namespace ridgepursuit {
namespace {

/// Stretches of time, each with about the same number of rows. Equal times stay together.
std::vector<Index> stretches(const Vector& ages, const DataPolicy& policy, const Runner& runner) {
  const RankedColumn age(view(ages), indices(ages.size()), false, runner);
  return labels_by_rank(((age.ranks.array() + 0.5) * real(policy.least_clusters)).floor(), runner);
}

/// The groups, counted from the one whose rows are the latest on average.
std::vector<Index> latest_first(std::vector<Index> groups, const Vector& ages, const Runner& runner) {
  const RankedColumn age(view(ages), indices(ages.size()), false, runner);
  const std::vector<Index> order =
      ascending(sums_by_label(age.ranks, groups).cwiseQuotient(label_counts(groups)));
  std::vector<Index> places(order.size());
  for (Index k = 0; k < count(order); ++k) places[order[k]] = k;
  for (Index& group : groups) group = places[group];
  return groups;
}

Units given_units(const Data& data, const std::vector<Index>& order, const DataPolicy& policy,
                  const Runner& runner) {
  const auto ages = [&] {
    return Vector::NullaryExpr(count(order), [&](Index i) { return -data.time[order[i]]; });
  };
  Units units{HoldOut::groups};
  if (data.groups.data == nullptr) {
    units = {HoldOut::latest_rows, stretches(ages(), policy, runner)};
  } else {
    units.of_row = RankedColumn(data.groups, order, true, runner).labels;
    if (data.time.data != nullptr)
      units = {HoldOut::latest_groups, latest_first(units.of_row, ages(), runner)};
  }
  require(label_counts(units.of_row).size() > 1,
          std::string(data.groups.data != nullptr ? "groups" : "time") +
              " has only one value, so no rows can be held out by it");
  return units;
}

/// The columns of x that are searched for units: all that are used, or some evenly spaced ones.
std::vector<Index> searched_columns(const Data& data) {
  constexpr Index kMostColumns = 48;
  std::vector<Index> used;
  for (Index j = 0; j < data.x.cols; ++j) {
    if (data.columns.empty() || data.columns[j].kind != ColumnKind::unused) used.push_back(j);
  }
  std::vector<Index> chosen(std::min(count(used), kMostColumns));
  for (Index k = 0; k < count(chosen); ++k) chosen[k] = used[k * count(used) / count(chosen)];
  return chosen;
}

std::vector<RankedColumn> ranked_columns(const Data& data, const std::vector<Index>& columns,
                                         const std::vector<Index>& rows, const Runner& runner) {
  std::vector<RankedColumn> ranked(columns.size());
  runner.for_each(count(columns), 20 * real(count(columns) * count(rows)), [&](Index k) {
    const bool is_category = !data.columns.empty() && data.columns[columns[k]].kind == ColumnKind::category;
    ranked[k] = RankedColumn(data.x.column(columns[k]), rows, is_category, runner);
  });
  return ranked;
}

/// The rows that agree in all of these columns, unless most agree with no other, or that leaves too few units
/// to choose a model by.
std::optional<Units> sharing_units(const std::vector<RankedColumn>& shared, const DataPolicy& policy,
                                   const Runner& runner) {
  std::vector<Index> labels = shared[0].labels;
  for (Index k = 1; k < count(shared); ++k) labels = joint_labels(labels, shared[k].labels, runner);
  const Vector sizes = label_counts(labels);
  const bool are_most_alone = 2 * (sizes.array() == 1).count() > count(labels);
  if (are_most_alone || effective_count(sizes) < real(policy.least_units)) return {};
  return Units{HoldOut::shared_values, labels_by_appearance(std::move(labels))};
}

/// Whether the columns have so few values that rows coincide by chance, as in a replicated design.
bool fills_its_grid(const std::vector<RankedColumn>& columns, Index rows, const DataPolicy& policy) {
  double twins = real(rows);
  for (const RankedColumn& column : columns) twins *= column.tie_share;
  return twins > policy.chance_share;
}

}  // namespace

Units find_units(const Data& data, const std::vector<Index>& order, const DataPolicy& policy,
                 const Runner& runner) {
  if (data.groups.data != nullptr || data.time.data != nullptr)
    return given_units(data, order, policy, runner);
  const Index n = count(order);
  const std::vector<Index> columns = searched_columns(data);
  if (n < policy.least_units || columns.empty()) return {};
  const std::vector<RankedColumn> ranked =
      ranked_columns(data, columns, {order.begin(), order.begin() + std::min(n, policy.sample_rows)}, runner);
  if (fills_its_grid(ranked, n, policy)) return {};

  std::vector<Index> shared = columns_that_rows_share(ranked, policy, runner);
  for (Index& column : shared) column = columns[column];
  if (!shared.empty()) {
    if (std::optional<Units> units =
            sharing_units(ranked_columns(data, shared, order, runner), policy, runner)) {
      units->shared_columns = std::move(shared);
      return std::move(*units);
    }
  }
  const Index cluster_rows = std::min(n / policy.least_clusters, policy.most_cluster_rows);
  if (n > policy.sample_rows || cluster_rows < 2) return {};
  std::vector<Index> labels =
      labels_by_appearance(clusters_of_close_rows(ranked, cluster_rows, policy, runner));
  return label_counts(labels).size() < n ? Units{HoldOut::neighbors, std::move(labels)} : Units();
}

}  // namespace ridgepursuit
