#pragma once

#include "data/data_policy.hpp"
#include "ridgepursuit/options.hpp"

#include "base/linalg.hpp"

namespace ridgepursuit {

/// A *unit* is a set of rows that may share their noise, and so are held out together.
struct Units {
  HoldOut kind = HoldOut::rows;
  /// Each row's unit, counted from 0; with times, from the latest. Empty if each row is its own.
  std::vector<Index> of_row = {};
  /// The columns whose values a unit's rows were found to share.
  std::vector<Index> shared_columns = {};

  bool are_timed() const { return kind == HoldOut::latest_rows || kind == HoldOut::latest_groups; }
  /// Clusters of neighbours are only a precaution, and count as independent rows in standard errors.
  bool share_noise() const { return !of_row.empty() && kind != HoldOut::neighbors; }
  /// Whether the caller gave them.
  bool are_given() const { return are_timed() || kind == HoldOut::groups; }
};

/// The units of the shuffled rows that `order` lists: the caller's groups or times, or else what x shows.
Units find_units(const Data& data, const std::vector<Index>& order, const DataPolicy& policy,
                 const Runner& runner);

}  // namespace ridgepursuit
