#pragma once

#include "model/ensemble.hpp"
#include "model/neighbors.hpp"
#include "select/policy.hpp"

namespace ridgepursuit {

/// A fitted sum of terms, and the rows that it has not seen, if any.
struct Member {
  std::vector<Term> terms;
  Vector intercept;
  std::vector<Index> unseen = {};
};

/// Chooses the bands and the blend that best correct the members on rows left out, and applies them to
/// `model`.
Neighbors tune_neighbors(const Ensemble& model, const std::vector<Member>& members, Block rows,
                         const Objective& loss, const NeighborOptions& options, const Policy& policy,
                         const Runner& runner);

}  // namespace ridgepursuit
