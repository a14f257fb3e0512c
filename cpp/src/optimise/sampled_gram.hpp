#pragma once

#include "data/row_source.hpp"
#include "optimise/layout.hpp"

// The gradient is exact, so an approximate Hessian costs a little speed and no accuracy.
namespace ridgepursuit {

/// J'WJ of all the rows, estimated from a subsample and from the state's rare rows.
Matrix sampled_gram(const FitState& state, const Layout& layout, Block rows, const Matrix& offset,
                    bool single_precision, const Runner& runner);

/// Records the rows that a failed step moved far more than the subsample foretold.
/// Returns whether there were enough to explain the failure.
bool find_rare_rows(FitState& state, const FitState& failed, const Layout& layout, Block rows,
                    const Matrix& offset, const Runner& runner);

}  // namespace ridgepursuit
