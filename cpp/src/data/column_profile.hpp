#pragma once

#include <optional>

#include "base/linalg.hpp"
#include "data/data_policy.hpp"
#include "ridgepursuit/schema.hpp"

// What a sorted sample of a column's numbers says about how to read it.
namespace ridgepursuit {

/// The values that repeat and lie far from all the others, the commonest first.
std::vector<double> find_codes(const std::vector<double>& sorted, const DataPolicy& policy);

/// A logarithm that would spread the numbers out, if they are skewed. Its name, column and fill are not set.
std::optional<Input> suggest_logarithm(const std::vector<double>& sorted, const DataPolicy& policy);

}  // namespace ridgepursuit
