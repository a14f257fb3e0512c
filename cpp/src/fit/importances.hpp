#pragma once

#include "data/row_source.hpp"
#include "select/policy.hpp"

namespace ridgepursuit {

/// The mean squared change in the link when one column is taken from another row, as shares of their sum.
/// A column's share is divided among its inputs by the change that each makes alone. The terms only add.
Vector importances(const std::vector<Term>& terms, Block rows, const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
