#pragma once

#include "model/estimates.hpp"
#include "objective/objective.hpp"
#include "select/criterion.hpp"

namespace ridgepursuit {

/// Queries whose responses are known, and which nothing in their estimates has seen.
struct JudgedQueries {
  Estimates estimates;
  Matrix y;
  Vector weights;
  /// Empty if they are independent.
  std::vector<Index> units = {};
};

/// The weights of the estimates' features that give the least loss, shrunk by as much as their gain is unclear.
/// All are zero if it could be chance.
Vector fit_stacking(const JudgedQueries& queries, const Objective& objective, const Policy& policy);

}  // namespace ridgepursuit
