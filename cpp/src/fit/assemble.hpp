#pragma once

#include "fit/fitter.hpp"

namespace ridgepursuit {

/// Averages the fits of all bags into a model, and measures its terms, noise and importances on the sample.
Ensemble assemble(std::vector<Fit> fits, const RowSource& sample, const Options& options, const Loss& loss,
                   const Execution& execution);

}  // namespace ridgepursuit
