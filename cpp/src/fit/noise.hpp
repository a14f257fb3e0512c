#pragma once

#include "fit/bag.hpp"

namespace ridgepursuit {

/// Gives a regression model its noise curves and its calibration, from the bags' held-out rows. Without any,
/// its residuals on `rows` stand in, inflated by the bags' optimism.
void measure_noise(Ensemble& data, const std::vector<BagResult>& bags, Block rows, const Objective& objective,
                   const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
