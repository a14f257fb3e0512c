#pragma once

#include "optimise/fit_state.hpp"
#include "optimise/step_space.hpp"

namespace ridgepursuit {

/// Where each parameter sits in a step. Directions come first, and spline coefficients, whose Jacobian is
/// sparse, last.
struct Layout {
  struct Slots {
    Index directions, loadings, coefficients;
  };
  /// With a space for each ridge's directions.
  Layout(const FitState& state, std::vector<StepSpace> step_spaces);
  /// Directions may move freely on their supports.
  explicit Layout(const FitState& state);

  std::vector<StepSpace> spaces;
  std::vector<Slots> ridges;
  /// A single output has no loadings.
  Index loadings;
  Index intercept = 0;
  Index dense = 0;
  Index size = 0;
};

}  // namespace ridgepursuit
