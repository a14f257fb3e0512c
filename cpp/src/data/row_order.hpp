#pragma once

#include "base/random.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {

/// The rows of positive weight, in an order that depends neither on the one in which they came nor on units.
struct SortedRows {
  /// Sorts by y, x, group, time and weight. Columns that `data` calls unused are not read.
  SortedRows(const Data& data, const Runner& runner);

  /// The columns of y and of x that were read.
  std::vector<InputVector> cells;
  std::vector<Index> rows;
  /// By place: whether the row equals the one before it in all but its weight.
  std::vector<bool> is_copy;
};

/// A cell as it is compared: missing ones are equal, and come first.
inline double sort_key(double cell) {
  return std::isnan(cell) ? std::numeric_limits<double>::lowest() : cell;
}

std::vector<Index> shuffled(std::vector<Index> rows, Random& random, const Runner& runner);

}  // namespace ridgepursuit
