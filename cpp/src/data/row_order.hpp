#pragma once

#include <vector>

#include "base/parallel.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {

/// The rows of positive weight, shuffled. They are sorted by (y, x, weight) first, so the result
/// depends neither on the order in which they came nor on their units. Columns that `described` calls unused
/// are not read.
std::vector<Index> shuffled_rows(InputMatrix x, InputMatrix y, InputVector weights,
                                 const std::vector<Column>& described, std::uint64_t seed,
                                 const Runner& runner);

}  // namespace ridgepursuit
