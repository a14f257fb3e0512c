#pragma once

#include "fit/bag.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {

/// Gives a regression model its noise curves and its calibration, from the bags' held-out rows. Without any,
/// its residuals on `rows` stand in, inflated by the bags' optimism.
void measure_noise(Ensemble& data, const std::vector<BagResult>& bags, Block rows, const Objective& objective,
                   const Policy& policy, const Runner& runner);

/// The same for band kriging, from corrected rows and the kernels' variances there. New rows' squared errors
/// are `optimism` times theirs.
void measure_kriged_noise(Kriging& kriging, HeldRows rows, const Vector& variances, double optimism,
                          const Policy& policy);

/// These corrected rows' squared errors, over the variances that the kriging gives them.
double variance_factor(const Kriging& kriging, HeldRows rows, const Vector& variances);

/// The squared error that a model expects of new rows, over that of these rows, which it was fitted to.
double optimism_at(const Ensemble& data, HeldRows rows);

}  // namespace ridgepursuit
