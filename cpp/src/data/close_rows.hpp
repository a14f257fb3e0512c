#pragma once

#include "data/ranked_column.hpp"

namespace ridgepursuit {

/// The same label for rows that lie close together in their ranks, at most `most_rows` at a time.
std::vector<Index> clusters_of_close_rows(const std::vector<RankedColumn>& columns, Index most_rows,
                                          const Runner& runner);

}  // namespace ridgepursuit
