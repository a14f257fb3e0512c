#pragma once

#include "data/data_policy.hpp"
#include "data/row_order.hpp"

namespace ridgepursuit {

/// Turns the copies of each row into one row with their total weight, unless chance explains them. Returns
/// the weight of each of the caller's rows, or nothing if no row was removed.
Vector merge_copies(SortedRows& sorted, const Data& data, const DataPolicy& policy, const Runner& runner);

}  // namespace ridgepursuit
