#pragma once

#include "data/sample.hpp"
#include "solvers/expansion.hpp"

namespace ridgepursuit {

/// Gives a ridge a penalised spline that fits `residual`, with a prior to match.
void start_spline(Ridge& ridge, Index intervals, Rows rows, const VectorRef& residual,
                  const VectorRef& weights, const Runner& runner);

/// Moves a spline's knots if its projections have drifted, and adds or removes some to suit its freedom.
/// The rows are `growth` times as many as it was fitted to. Returns whether the knots changed.
bool adapt_knots(Ridge& ridge, Rows rows, double growth, const Runner& runner);

}  // namespace ridgepursuit
