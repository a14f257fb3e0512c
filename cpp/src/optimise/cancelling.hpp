#pragma once

#include "data/row_source.hpp"
#include "optimise/fit_state.hpp"

namespace ridgepursuit {

/// Curves that cancel each other have variances that add up to far more than their sum's. This raises the
/// price of each curve's variance for as long as they do. Returns whether it had to.
bool price_cancelling(FitState& state, Block rows, const Runner& runner);

}  // namespace ridgepursuit
