#pragma once

#include "propose/search.hpp"

namespace ridgepursuit {

/// Directions that each use one group of inputs: an input's own axis, or the levels' mean residuals.
class Axes {
 public:
  /// `pulls` are the centred, weighted residuals, scaled to length 1.
  Axes(Block rows, const Vector& pulls, const TermSpec& spec);

  /// The directions of these groups of the spec, one a column.
  Matrix directions(const std::vector<Index>& groups) const;
  /// The groups along which the residual has most linear or quadratic trend.
  std::vector<Index> promising(const SingleBlock& rows, const FloatVector& pulls, Index wanted) const;

 private:
  const TermSpec* spec_;
  /// By input: Z' pulls, and a factor's regression on them. Only factors need them.
  Vector moments_, level_means_;
};

}  // namespace ridgepursuit
