#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// The value of this rank, counting from 0.
double order_statistic(Vector values, Index rank);
inline double median(const Vector& values) { return order_statistic(values, values.size() / 2); }

double weighted_quantile(const VectorRef& values, const VectorRef& weights, double level);

/// A standard deviation about `center` that outliers do not move.
double robust_deviation(const VectorRef& values, double center, const VectorRef& weights);

/// Kish's effective number of items, (sum size)^2 / sum size^2.
double effective_count(const VectorRef& sizes);

/// The sum of the values of each label, for labels 0, 1, ...
Vector sums_by_label(const VectorRef& values, const std::vector<Index>& labels);

/// The value that a standard normal stays below with this chance.
double normal_quantile(double level);

/// Indices that put `keys` in ascending order, ties in their given order.
std::vector<Index> ascending(const VectorRef& keys);

/// Indices of `size` items in ascending order of key(index).
template <class Key>
std::vector<Index> ascending_by(Index size, const Key& key) {
  Vector keys(size);
  for (Index i = 0; i < size; ++i) keys[i] = key(i);
  return ascending(keys);
}

}  // namespace ridgepursuit
