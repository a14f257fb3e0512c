#pragma once

#include "fit/judged_queries.hpp"

namespace ridgepursuit {

/// The weights of the estimates' features that give the least loss, shrunk by as much as their gain is
/// unclear. All are zero if it could be chance.
Vector fit_stacking(const JudgedQueries& queries, const Objective& objective, const Policy& policy);

}  // namespace ridgepursuit
