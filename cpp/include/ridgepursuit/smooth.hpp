#pragma once

#include <optional>

#include "ridgepursuit/execution.hpp"
#include "ridgepursuit/views.hpp"

namespace ridgepursuit {

struct SmoothInput {
  InputVector x;
  InputVector y;
  /// Empty for equal weights. Rows of weight zero count as absent.
  InputVector weights;
  /// The share of rows in a window; empty chooses it by leave-one-out error.
  std::optional<double> span = 0.05;
};

/// Evaluates the k-nearest-neighbour local linear smoother at `at`, which may be `input.x`.
/// Returns the span used.
RIDGEPURSUIT_API double smooth(const SmoothInput& input, InputVector at, OutputVector out,
                               const Execution& execution = {});

/// The weighted mean squared error of predicting each row from the rest of its window.
RIDGEPURSUIT_API double leave_one_out_error(const SmoothInput& input, const Execution& execution = {});

}  // namespace ridgepursuit
