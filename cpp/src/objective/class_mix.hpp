#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// For each row of class probabilities p, vector `k` of `mixes` whose outer products add up to diag(p) - p
/// p'. With fewer than classes - 1 of them, the last stands for all the rest, and is right on average over
/// the rows, whose random draws are numbered from `first_draw`.
Matrix class_mixes(const Matrix& probabilities, Index k, Index mixes, Index first_draw);

}  // namespace ridgepursuit
