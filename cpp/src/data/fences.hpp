#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// Fences are found on at most this many shuffled rows.
constexpr Index kFenceRows = 2048;

/// Values outside are wild.
struct Fences {
  double low = -kInfinity;
  double high = kInfinity;
};

/// The central 98% of n values, widened by its own length on each side. `ranked(k)` is the value of rank k.
template <class Ranked>
Fences find_fences(Index n, const Ranked& ranked) {
  if (n < 20) return {};
  const double low = ranked(ceil_div(n, 100));
  const double high = ranked(n - 1 - ceil_div(n, 100));
  return low < high ? Fences{low - (high - low), high + (high - low)} : Fences{};
}

}  // namespace ridgepursuit
