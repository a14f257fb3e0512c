#pragma once

#include "base/sort.hpp"

namespace ridgepursuit {

/// Rows [begin, end) in sorted order.
struct Window {
  Index begin;
  Index end;
};

/// Finds, for ascending points, the rows that are as near as the k-th nearest.
class WindowFinder {
 public:
  /// No point may be below `first_point`.
  WindowFinder(const Keyed* sorted, Index n, Index k, double first_point);

  void find(const Keyed* points, Index size, Window* windows);

 private:
  const Keyed* sorted_;
  Index n_;
  Index k_;
  /// The first of the k nearest rows.
  Index nearest_;
  Window last_{0, 0};
};

}  // namespace ridgepursuit
