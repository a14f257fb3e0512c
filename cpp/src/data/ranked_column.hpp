#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// The same label for equal keys: 0, 1, ... in ascending order of the key.
std::vector<Index> labels_by_rank(const Vector& keys, const Runner& runner);
/// The same labels, renumbered in the order in which they first appear.
std::vector<Index> labels_by_appearance(std::vector<Index> labels);
/// The rows of each label.
Vector label_counts(const std::vector<Index>& labels);
/// The share of pairs of rows that have the same label, from those counts.
double share_of_ties(const Vector& counts);

/// Some cells of a column, in a form that has no units.
struct RankedColumn {
  RankedColumn() = default;
  /// A category's levels have no order, and are ranked as they first appear.
  RankedColumn(InputVector cells, const std::vector<Index>& rows, bool category, const Runner& runner);

  bool is_category = false;
  std::vector<Index> labels;
  /// Each cell's mean rank over the number of cells, less a half.
  Vector ranks;
  /// The share of pairs of rows that have the same value.
  double tie_share = 1;
};

}  // namespace ridgepursuit
