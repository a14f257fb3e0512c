#pragma once

#include "model/ensemble.hpp"

namespace ridgepursuit {

/// Widens the deviations of raw rows `x`, encoded as `inputs`, for their newly missing cells and unseen
/// levels. It adds the mean squared change in the prediction over what each of them might have been.
void widen_for_unknown_cells(const Model& model, InputMatrix x, InputMatrix inputs, OutputMatrix deviations,
                             const Execution& execution);

}  // namespace ridgepursuit
