#pragma once

#include "data/data_policy.hpp"
#include "data/ranked_column.hpp"

namespace ridgepursuit {

/// The same label for rows that lie close together in their ranks. The closest neighbours are linked first,
/// as long as no cluster gets more than `most_rows`. Among fine columns, close rows are near copies. Among
/// coarse ones, chance hides which rows share a subject's traits, and any neighbour may.
std::vector<Index> clusters_of_close_rows(const std::vector<RankedColumn>& columns, Index most_rows,
                                          const DataPolicy& policy, const Runner& runner);

}  // namespace ridgepursuit
