#pragma once

#include "fit/bag.hpp"
#include "model/neighbors.hpp"

namespace ridgepursuit {

/// Jones's band-weighted mean of the model's residuals, with the options' w. Unless they give epsilon too, it
/// is the one that best corrects the bags on rows left out.
Neighbors fit_hard_bands(const Ensemble& model, const std::vector<BagResult>& bags, const TrainingSet& set,
                         const NeighborOptions& options, const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
