#pragma once

#include "objective/loss.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {

/// Learns the units of shuffled raw rows. Inputs are clipped at `margin` times their range beyond it,
/// and wild values at a fence, unless a linear fit shows that they are real.
Scaling learn_scaling(const MatrixRef& x, const MatrixRef& y, const VectorRef& weights, const Loss& loss,
                      double margin, const Runner& runner);

/// Raw responses in the units of the fit.
void standardise_response(const Scaling& scaling, Link link, Eigen::Ref<Matrix> y);

}  // namespace ridgepursuit
