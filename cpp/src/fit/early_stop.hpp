#pragma once

#include "fit/bag.hpp"

// Under band kriging, the global model first tries a few terms, and more only if they promise more than
// kriging gains.
namespace ridgepursuit {

Options first_try(Options options, const Policy& policy);

/// The bags were limited to `terms`, and kriging then multiplied their loss by `loss_ratio`, which is NaN if
/// it corrects nothing.
bool should_try_more_terms(const std::vector<BagResult>& bags, int terms, double loss_ratio,
                           const Policy& policy);

}  // namespace ridgepursuit
