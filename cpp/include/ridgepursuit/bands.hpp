#pragma once

#include "ridgepursuit/execution.hpp"
#include "ridgepursuit/views.hpp"

namespace ridgepursuit {

/// Rows and queries have one column per band, holding their projections. A row misses a query's band b
/// if they differ there by half_widths[b] or more, compared in single precision.
struct BandInput {
  InputMatrix rows;
  InputVector residuals;
  /// Empty for equal weights.
  InputVector weights;
  InputMatrix queries;
  InputVector half_widths;
};

/// For each query, sums the weights and the weighted residuals of the rows that miss exactly 0, 1, ... bands.
/// Each output has a row per query, and one more column than there are bands.
RIDGEPURSUIT_API void band_sums(const BandInput& input, OutputMatrix weight_sums, OutputMatrix residual_sums,
                                const Execution& execution = {});

}  // namespace ridgepursuit
