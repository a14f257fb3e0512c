#include "base/require.hpp"

#include <cmath>

#include "base/linalg.hpp"

namespace ridgepursuit {

bool all_finite(InputMatrix values) {
  const DefaultFloatingPoint floating_point;
  if (values.rows == 0 || values.cols == 0) return true;
  // Zero times anything is zero, except for NaN and infinity.
  const auto probe = [](const double* first, Index size) {
    return (Eigen::Map<const Array>(first, size) * 0.0).sum();
  };
  if (values.row_stride == 1 && (values.col_stride != 1 || values.cols == 1)) {
    values = {values.data, values.cols, values.rows, values.col_stride, 1};
  }
  if (values.col_stride == 1 && values.row_stride == values.cols)
    return probe(values.data, values.rows * values.cols) == 0;
  double sum = 0;
  for (Index i = 0; i < values.rows; ++i) {
    if (values.col_stride == 1) sum += probe(&values(i, 0), values.cols);
    for (Index j = 0; values.col_stride != 1 && j < values.cols; ++j) sum += values(i, j) * 0.0;
  }
  return sum == 0;
}

void require_finite(InputMatrix values, const char* name) {
  if (all_finite(values)) return;
  for (Index i = 0; i < values.rows; ++i) {
    for (Index j = 0; j < values.cols; ++j) {
      if (std::isfinite(values(i, j))) continue;
      throw std::invalid_argument(std::string(name) + " contains " +
                                  (std::isnan(values(i, j)) ? "NaN" : "infinity") +
                                  (values.cols > 1 ? " in column " + std::to_string(j) : ""));
    }
  }
}

void require_finite(InputVector values, const char* name) {
  require_finite(InputMatrix{values.data, values.size, 1, values.stride, 1}, name);
}

void require_weights(InputVector weights, Index rows, const char* name) {
  if (weights.data == nullptr) return;
  const DefaultFloatingPoint floating_point;
  const std::string named = name;
  require(weights.size == rows,
          named + " has " + std::to_string(weights.size) + " entries for " + std::to_string(rows) + " rows");
  require_finite(weights, name);
  bool any_positive = false;
  for (Index i = 0; i < rows; ++i) {
    if (weights[i] < 0) require(false, named + " contains a negative weight");
    any_positive = any_positive || weights[i] > 0;
  }
  require(any_positive, named + " is all zero: at least one weight must be positive");
}

}  // namespace ridgepursuit
