#pragma once

#include "fit/fitter.hpp"
#include "fit/training_set.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {

/// Averages the fits of all bags into a model, and measures its terms, noise and importances on the rows.
Ensemble assemble(std::vector<Fit> fits, const TrainingSet& set, const Options& options, const Policy& policy,
                  const Runner& runner);

}  // namespace ridgepursuit
