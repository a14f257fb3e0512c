#pragma once

#include "data/sample.hpp"
#include "solvers/layout.hpp"
#include "support/random.hpp"

namespace ridgepursuit {

/// Gives the terms and the intercept draws from a Gaussian with covariance root' root.
/// The layout's spaces must be whole supports. Curves are centred on `rows`.
void store_draws(Expansion& expansion, const Layout& layout, const Matrix& root, Rows rows, Random& random);

}  // namespace ridgepursuit
