#pragma once

#include "propose/search_policy.hpp"

namespace ridgepursuit {

/// What a linear fit of some rows says about the logarithms in their schema.
struct LogarithmChoice {
  /// By input: whether it is a logarithm that adds nothing, or a column that its logarithm replaces.
  std::vector<bool> is_needless;
};

LogarithmChoice choose_logarithms(const Schema& schema, Block rows, const Objective& objective,
                                  const SearchPolicy& policy, const Runner& runner);

}  // namespace ridgepursuit
