#pragma once

#include "data/row_source.hpp"
#include "optimise/layout.hpp"

namespace ridgepursuit {

/// The deviance of a state, and minus half its gradient.
struct RowSums {
  double deviance = 0;
  NoiseSums noise;
  /// By the inputs of every direction, and by the parameters that follow them in a Layout.
  Matrix by_direction;
  Vector by_rest;
  /// Whether `by_direction` covers the inputs that a ridge does not use.
  bool has_all_inputs = true;

  RowSums& operator+=(const RowSums& other);
  Vector descent(const Layout& layout) const;
};

/// `offset` is added to the terms, and may be empty.
RowSums sum_rows(const FitState& state, Block rows, const Matrix& offset, const Runner& runner,
                 bool needs_all_inputs = false);

}  // namespace ridgepursuit
