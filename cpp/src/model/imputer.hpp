#pragma once

#include "model/scaling.hpp"

namespace ridgepursuit {

/// A Gaussian model of the standardised inputs, with mean zero and precision
/// diag(diagonal) + factors' diag(weights) factors. It estimates missing inputs from the others.
struct Imputer {
  /// These bound the stack that an estimate needs. Further missing inputs keep their fills.
  static constexpr Index kMostFactors = 128;
  static constexpr Index kMostMissing = 256;

  Vector diagonal;
  /// Factors by inputs.
  Matrix factors;
  Vector weights;

  /// Replaces the `missing` inputs of a row by their mean given the rest, without allocating.
  void estimate(const Scaling& scaling, VectorView<const Index> missing, OutputVector row) const;
  /// A root R of their covariance R'R given the rest, in standardised units.
  Matrix covariance_root(const std::vector<Index>& missing) const;

  bool is_consistent(Index inputs) const;
};

}  // namespace ridgepursuit
