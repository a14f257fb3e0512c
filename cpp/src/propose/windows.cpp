#include "propose/windows.hpp"

namespace ridgepursuit {

WindowFinder::WindowFinder(const Keyed* sorted, Index n, Index k, double first_point)
    : sorted_(sorted), n_(n), k_(k) {
  const Keyed* above =
      std::partition_point(sorted, sorted + n, [=](const Keyed& row) { return row.key < first_point; });
  nearest_ = std::clamp<Index>(above - sorted - k, 0, n - k);
}

void WindowFinder::find(const Keyed* points, Index size, Window* windows) {
  const Keyed* const rows = sorted_;
  const Index n = n_;
  const Index k = k_;
  Index nearest = nearest_;
  Window window = last_;
  for (Index i = 0; i < size; ++i) {
    const double at = points[i].key;
    if (i > 0 && at == points[i - 1].key) {
      windows[i] = window;
      continue;
    }
    const auto moves_on = [&](Index j) {
      return static_cast<Index>(rows[j + k].key - at < at - rows[j].key);
    };
    // The window moves a random few rows a point. Counting four at once avoids a mispredicted branch.
    Index moved = 4;
    for (; moved == 4 && nearest + k + 4 <= n; nearest += moved) {
      moved = moves_on(nearest) + moves_on(nearest + 1) + moves_on(nearest + 2) + moves_on(nearest + 3);
    }
    while (moved == 4 && nearest + k < n && moves_on(nearest) != 0) ++nearest;

    const double radius = std::max(at - rows[nearest].key, rows[nearest + k - 1].key - at);
    const auto is_before = [=](const Keyed& row) { return at - row.key > radius; };
    if (nearest == 0 || is_before(rows[nearest - 1])) {
      window.begin = nearest;
    } else if (is_before(rows[window.begin])) {
      window.begin = std::partition_point(rows + window.begin, rows + nearest, is_before) - rows;
    }
    window.end = std::max(window.end, nearest + k);
    while (window.end < n && rows[window.end].key - at <= radius) ++window.end;
    windows[i] = window;
  }
  nearest_ = nearest;
  last_ = window;
}

}  // namespace ridgepursuit
