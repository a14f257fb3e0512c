#pragma once

#include "data/sample.hpp"
#include "solvers/layout.hpp"

// Sums of products of the Jacobian J. `offset` is added to the expansion, and may be empty.
namespace ridgepursuit {

/// J'WJ, the Gauss-Newton approximation to half the deviance's Hessian.
Matrix sum_gram(const Expansion& expansion, const Layout& layout, Rows rows, const Matrix& offset,
                bool single_precision, const Runner& runner);

/// For each ridge, the weighted mean of its squared slope. Its direction's block of J'WJ is nearly that,
/// times the total weight, times the inputs' covariance.
Vector mean_squared_slopes(const Expansion& expansion, Rows rows, const Matrix& offset, const Runner& runner);

}  // namespace ridgepursuit
