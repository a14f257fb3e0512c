#pragma once

#include "data/row_source.hpp"
#include "optimise/layout.hpp"

// Sums of products of the Jacobian J. `offset` is added to the terms, and may be empty.
namespace ridgepursuit {

/// J'WJ, the Gauss-Newton approximation to half the deviance's Hessian.
Matrix sum_gram(const FitState& state, const Layout& layout, Block rows, const Matrix& offset,
                bool single_precision, const Runner& runner);

}  // namespace ridgepursuit
