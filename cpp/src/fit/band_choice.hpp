#pragma once

#include "model/ensemble.hpp"
#include "select/policy.hpp"

namespace ridgepursuit {

/// The axes of the model's most important inputs, and its largest distinct directions. They have no warps
/// yet.
SoftBands choose_bands(const Ensemble& model, Block rows, Index most_axes, const Policy& policy);

/// For each band, a coordinate of variance 1 that is halfway between its rank and its softly clipped value.
std::vector<Warp> learn_warps(const SoftBands& bands, Block rows, const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
