#pragma once

#include "base/random.hpp"
#include "data/row_source.hpp"
#include "optimise/layout.hpp"

namespace ridgepursuit {

/// Gives the terms and the intercept draws from a Gaussian with covariance root' root.
/// The layout's spaces must be whole supports. Curves are centred on `rows`.
void store_draws(FitState& state, const Layout& layout, const Matrix& root, Block rows, Random& random);

}  // namespace ridgepursuit
