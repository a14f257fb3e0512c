#pragma once

#include "optimise/fit_state.hpp"

// Fixed-point updates that raise the marginal likelihood of the priors' weights.
namespace ridgepursuit {

/// The posterior covariance of one ridge's parameters.
struct RidgePosterior {
  /// Of each input's weight, summed over a plane's two directions.
  Vector input_variances;
  Matrix coefficients;
};

/// Updates a spline's strengths and curve_freedom. `information` is the data's precision for a constant.
void update_curve_prior(Ridge& ridge, const Matrix& covariance, double information);

/// Updates every prior, and the ridges' degrees of freedom and removal costs.
void update_priors(FitState& state, const std::vector<RidgePosterior>& posteriors, double information,
                   const Runner& runner);

}  // namespace ridgepursuit
