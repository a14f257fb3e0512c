#pragma once

#include "data/sample.hpp"
#include "solvers/expansion.hpp"

// Everything that a joint fit needs from the rows. `offset` is added to the expansion, and may be empty.
namespace ridgepursuit {

struct RowSums {
  double deviance = 0;
  /// Weighted sums of the squared score and of the curvature.
  double score_squares = 0;
  double curvature = 0;
  /// Minus half the deviance's gradient, in the order of a Layout.
  Vector descent;
  /// The same by every input of every direction, used or not.
  Matrix by_direction;
};

RowSums sum_rows(const Expansion& expansion, Rows rows, const Matrix& offset, const Runner& runner);

/// J'WJ, the Gauss-Newton approximation to half the deviance's Hessian.
Matrix sum_gram(const Expansion& expansion, Rows rows, const Matrix& offset, bool single_precision,
                const Runner& runner);

}  // namespace ridgepursuit
