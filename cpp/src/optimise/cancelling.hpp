#pragma once

#include "data/row_source.hpp"
#include "optimise/fit_state.hpp"

namespace ridgepursuit {

/// Curves that cancel each other have variances that add up to far more than their sum's. This raises the
/// price of each curve's variance for as long as they do, and returns whether it had to. Otherwise the price
/// falls, if it `may_fall`.
bool price_cancelling(FitState& state, Block rows, bool may_fall, const Runner& runner);

}  // namespace ridgepursuit
