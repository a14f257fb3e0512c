#pragma once

#include "base/linalg.hpp"
#include "data/data_policy.hpp"

namespace ridgepursuit {

/// Values outside are wild.
struct Fences {
  double low = -kInfinity;
  double high = kInfinity;
};

/// The central range of n values, widened by its own length on each side. `ranked(k)` is the value of rank k.
template <class Ranked>
Fences find_fences(Index n, const Ranked& ranked, const DataPolicy& policy) {
  if (n < policy.least_units) return {};
  const double low = ranked(ceil_div(n, policy.fence_tail_divisor));
  const double high = ranked(n - 1 - ceil_div(n, policy.fence_tail_divisor));
  return low < high ? Fences{low - (high - low), high + (high - low)} : Fences{};
}

}  // namespace ridgepursuit
