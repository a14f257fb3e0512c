#pragma once

#include "model/neighbors.hpp"
#include "propose/search.hpp"

namespace ridgepursuit {

/// A fitted sum of terms, and the rows of the sample that it has not seen, if any.
struct Member {
  std::vector<Term> terms;
  Vector intercept;
  std::vector<Index> unseen = {};
};

/// Chooses the bands and the blend that best correct the members on rows left out, and applies them to
/// `model`.
Neighbors tune_neighbors(const Ensemble& model, const std::vector<Member>& members, const RowSource& sample,
                         const Loss& loss, const NeighborOptions& options, const Runner& runner);

}  // namespace ridgepursuit
