#pragma once

#include "fit/bag.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {

/// Averages the fits of all bags into a model, and measures its terms, noise and importances on the rows.
Ensemble assemble(const std::vector<BagResult>& bags, const TrainingSet& set, const Options& options,
                  const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
