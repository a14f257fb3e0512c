#pragma once

#include "data/row_source.hpp"

namespace ridgepursuit {

/// The inputs that their space's scaling would clip, though the response follows their far values.
/// The rows are not standardised yet.
std::vector<Index> find_real_tails(Block rows, bool has_log_link, const Runner& runner);

}  // namespace ridgepursuit
