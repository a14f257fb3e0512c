#pragma once

#include "data/row_source.hpp"
#include "optimise/fit_state.hpp"

namespace ridgepursuit {

/// Gives a ridge a penalised spline that fits `residual`, with a prior to match.
void start_spline(Ridge& ridge, Index intervals, Block rows, const VectorRef& residual,
                  const VectorRef& weights, const Runner& runner);

/// Moves a spline's knots if its projections have drifted, and adds or removes some to suit its freedom.
/// Returns whether the knots changed.
bool adapt_knots(Ridge& ridge, Block rows, const Runner& runner);

}  // namespace ridgepursuit
