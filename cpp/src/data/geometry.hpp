#pragma once

#include "data/linear_fit.hpp"

namespace ridgepursuit {

/// The second moments of the standardised inputs.
struct Geometry {
  using Partition = std::vector<std::vector<Index>>;

  Geometry() = default;
  Geometry(Block rows, const Runner& runner);

  LinearFit linear;
  /// The inputs that are not constant.
  std::vector<Index> varying;
  /// The same by column, and by group. A *group* is a factor's levels, or any other input by itself: it has
  /// one prior variance, and enters or leaves a term whole.
  Partition columns, groups;
  double inputs_per_row = 0;
  /// (sum z^2)^2 / sum z^4 for each input: a third of the rows if it is Gaussian, a rare dummy's count.
  Array effective_rows;
  /// The covariance, inflated where there are too few rows to trust it.
  Matrix regularised;
  /// z W is nearly sphered: W W' is the inverse of `regularised`.
  Matrix whitener;
  /// Whether the signal avoids directions that single precision would lose.
  bool well_conditioned = true;

  const Matrix& covariance() const { return linear.covariance; }
  /// The standard deviation of z . direction
  double deviation(const VectorRef& direction) const;
  Vector unit(const VectorRef& direction) const { return direction / std::max(deviation(direction), 1e-150); }
  /// For each input, the sum of the values of its group.
  Array pooled(Array by_input) const;
  /// The group that holds all of a direction's weights, if one does.
  const std::vector<Index>* sole_group(const VectorRef& direction) const;
};

/// The rows from which second moments are taken.
Block moment_rows(Block rows);

}  // namespace ridgepursuit
