#pragma once

#include <vector>

#include "base/parallel.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {

/// The rows of positive weight, shuffled. They are sorted by (y, x, weight) first, so the result
/// depends neither on the order in which they came nor on their units.
std::vector<Index> shuffled_rows(InputMatrix x, InputMatrix y, InputVector weights, std::uint64_t seed,
                                 const Runner& runner);

}  // namespace ridgepursuit
