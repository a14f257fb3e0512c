#pragma once

#include "data/row_source.hpp"

namespace ridgepursuit {

/// At most `size` rows, weighted to stand for all. Rows with a rare value, which a plain sample would miss,
/// are taken more often and weigh less.
RowSource telling_sample(Block rows, Index size, const Runner& runner);

}  // namespace ridgepursuit
