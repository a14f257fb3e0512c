#pragma once

#include "propose/search_policy.hpp"

namespace ridgepursuit {

/// By input: whether a linear fit of the rows shows it to be a logarithm that adds nothing, or a column that
/// its logarithm replaces.
std::vector<bool> needless_inputs(const Schema& schema, Block rows, const Objective& objective,
                                  const SearchPolicy& policy, const Runner& runner);

}  // namespace ridgepursuit
