#pragma once

#include "data/data_policy.hpp"
#include "data/ranked_column.hpp"

namespace ridgepursuit {

/// Columns in which rows agree all at once far more often than chance explains, as a subject's traits do over
/// its visits. At least two of them are continuous. Empty if there are none.
std::vector<Index> columns_that_rows_share(const std::vector<RankedColumn>& columns, const DataPolicy& policy,
                                           const Runner& runner);

/// The same label for rows that agree in both.
std::vector<Index> joint_labels(const std::vector<Index>& a, const std::vector<Index>& b,
                                const Runner& runner);

}  // namespace ridgepursuit
