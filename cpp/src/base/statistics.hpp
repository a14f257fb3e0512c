#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// The value of this rank, counting from 0.
double order_statistic(Vector values, Index rank);
inline double median(const Vector& values) { return order_statistic(values, values.size() / 2); }

double weighted_quantile(const VectorRef& values, const VectorRef& weights, double level);

/// A standard deviation about `center` that outliers do not move.
double robust_deviation(const VectorRef& values, double center, const VectorRef& weights);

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
