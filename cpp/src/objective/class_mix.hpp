#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// Number `k` of `mixes` vectors for each row of class probabilities p, whose outer products add up to
/// diag(p) - p p'. With fewer than classes - 1 of them, the last stands for all the rest, and is right on
/// average over `draw`, which is the row's place.
Matrix class_mixes(const Matrix& probabilities, Index k, Index mixes, Index first_draw);

}  // namespace ridgepursuit
