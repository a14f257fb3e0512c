#pragma once

#include "pursuit/fitter.hpp"

namespace ridgepursuit {

/// Averages the fits of all bags into a model, and measures its terms, noise and importances on the sample.
ModelData assemble(std::vector<Fit> fits, const Sample& sample, const Options& options, const Loss& loss,
               const Execution& execution);

/// The held-out loss of a penalised linear model, and of a constant, fitted to the task's training rows.
std::array<double, 2> baseline_losses(const Task& task);

}  // namespace ridgepursuit
