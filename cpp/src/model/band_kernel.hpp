#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// Four numbers for each row, which are summed together.
using Payload = Eigen::Matrix4Xd;

/// Sums the payloads of the rows by the number of a query's bands that they miss.
/// `rows` and `queries` have a column per band. Column (bands + 1) q + missed of the result is query q's sum.
Payload sum_by_misses(const FloatMatrixRef& rows, const Eigen::Ref<const Payload>& payload,
                      const FloatMatrixRef& queries, const FloatVector& half_widths);

}  // namespace ridgepursuit
