#pragma once

#include <array>
#include <cmath>

#include "base/linalg.hpp"
#include "base/memory.hpp"
#include "propose/windows.hpp"

namespace ridgepursuit {

/// The rows in a window: round(span n), and at least two.
inline Index window_size(double span, Index n) {
  return std::min(n, std::max<Index>(2, std::llround(span * real(n))));
}

/// The local line of each response at one point.
template <int Responses>
struct LocalLine {
  std::array<double, Responses> value;
  std::array<double, Responses> slope;
  /// A row's leverage is its weight times this.
  double influence;
};

/// A residual's growth when its own row leaves the window. The cap covers rows that stand alone.
inline double leave_one_out_factor(double leverage) { return 1 / std::max(1 - leverage, 0.01); }

/// The k-nearest-neighbour local linear smoother over rows sorted by projection.
/// A window holds every row as near as the k-th nearest, so ties never depend on the row order.
template <int Responses>
class Smoother {
 public:
  /// Windows are treated as if their variance were `extra_variance` larger. Absent weights are equal.
  Smoother(InputVector t, const std::array<InputVector, Responses>& responses, InputVector weights,
           double extra_variance, const Runner& runner)
      : n_(t.size),
        sorted_(sort_keys(t, runner)),
        responses_(Responses, n_),
        weights_(weights.data != nullptr ? n_ : 0),
        unit_(std::ldexp(1.0, -std::clamp(std::ilogb(sorted_[n_ - 1].key / 2 - sorted_[0].key / 2 +
                                                     (extra_variance > 0 ? 1 : 1e-300)),
                                          -990, 1020))),
        extra_variance_(extra_variance * unit_ * unit_),
        runner_(&runner) {
    prefer_huge_pages(responses_.data(), responses_.size() * sizeof(double));
    runner.for_blocks(n_, 4096, 3, [&](Index first, Index size) {
      for (Index i = first; i < first + size; ++i) {
        for (int r = 0; r < Responses; ++r) responses_(r, i) = responses[r][sorted_[i].row];
        if (weights_.size() > 0) weights_[i] = weights[sorted_[i].row];
      }
    });
  }

  Index size() const { return n_; }
  /// These take a position in sorted order.
  double t(Index i) const { return sorted_[i].key; }
  Index row(Index i) const { return sorted_[i].row; }
  double response(Index i, int r = 0) const { return responses_(r, i); }
  double weight(Index i) const { return weights_.size() > 0 ? weights_[i] : 1.0; }

  /// Calls visit(i, line) for each of `size` ascending points, from several threads.
  template <class Visit>
  void evaluate(Index k, const Keyed* points, Index size, const Visit& visit) const {
    runner_->map_parts(size, std::max<Index>(8192, k), 15, [&](Index first, Index part) {
      if (part > 0) slide(k, points, first, first + part, visit);
      return 0;
    });
  }

  /// The same at the smoother's own rows.
  template <class Visit>
  void evaluate(Index k, const Visit& visit) const {
    evaluate(k, sorted_.get(), n_, visit);
  }

  /// The weighted sum of the first response's squared leave-one-out errors.
  double leave_one_out(Index k) const {
    Vector errors(n_);
    evaluate(k, [&](Index i, const LocalLine<Responses>& line) {
      errors[i] = weight(i) *
                  square((response(i) - line.value[0]) * leave_one_out_factor(weight(i) * line.influence));
    });
    return errors.sum();
  }

  /// The span with the least leave-one-out error on a geometric grid.
  double best_span() const {
    double best = 1;
    double least = leave_one_out(n_);
    for (int halvings = 1, misses = 0; misses < 3 || halvings <= 6; ++halvings) {
      const double span = std::ldexp(1.0, -halvings);
      if (span * real(n_) < 5) break;
      const double error = leave_one_out(window_size(span, n_));
      misses = error < least ? 0 : misses + 1;
      if (error < least) best = span;
      least = std::min(least, error);
    }
    return best;
  }

 private:
  /// Weighted sums of 1, u, u^2, v and u v, where u and v are t and the responses less a pivot row's.
  struct Sums {
    double w, u, uu;
    std::array<double, Responses> v, uv;
  };

  /// Stores in out[0 .. size) the running sums from `start` over the rows first, first + step, ...
  void accumulate(Sums start, Index first, Index step, Index size, Index pivot, Sums* __restrict out) const {
    for (Index j = 0, i = first; j < size; ++j, i += step) {
      const double u = unit_ * (t(i) - t(pivot));
      const double w = weight(i);
      start.w += w;
      start.u += w * u;
      start.uu += w * u * u;
      for (int r = 0; r < Responses; ++r) {
        const double v = w * (response(i, r) - response(pivot, r));
        start.v[r] += v;
        start.uv[r] += u * v;
      }
      out[j] = start;
    }
  }

  LocalLine<Responses> solve(const Sums& left, const Sums& right, Index pivot, double at) const {
    const double per_weight = 1 / (left.w + right.w);
    const double mean = (left.u + right.u) * per_weight;
    const double squares = left.uu + right.uu;
    const double spread = squares + (extra_variance_ - mean * mean) * (left.w + right.w);
    const double per_spread = spread > 1e-14 * squares ? 1 / spread : 0;
    const double offset = unit_ * (at - t(pivot)) - mean;
    LocalLine<Responses> line{};
    for (int r = 0; r < Responses; ++r) {
      const double total = left.v[r] + right.v[r];
      line.slope[r] = (left.uv[r] + right.uv[r] - mean * total) * per_spread;
      line.value[r] = response(pivot, r) + (total * per_weight + line.slope[r] * offset);
    }
    for (double& slope : line.slope) slope *= unit_;
    line.influence = per_weight + offset * offset * per_spread;
    return line;
  }

  // A window is a suffix sum up to a pivot row plus a prefix sum after it. Nothing is ever subtracted,
  // and the pivot is inside the window, so offsets and far points cost no digits.
  template <class Visit>
  void slide(Index k, const Keyed* points, Index first, Index last, const Visit& visit) const {
    constexpr Index kBatch = 256;
    WindowFinder finder(sorted_.get(), n_, k, points[first].key);
    std::array<Window, kBatch> windows;
    Index pivot = -1;
    std::vector<Sums> suffix;
    // prefix[j] sums the rows after the pivot and before row `base + j`, for j <= built.
    std::array<Sums, kBatch + 1> prefix;
    Index base = 0;
    Index built = 0;
    LocalLine<Responses> line{};
    for (; first < last; first += kBatch) {
      const Index size = std::min(kBatch, last - first);
      runner_->poll();
      finder.find(points + first, size, windows.data());
      for (Index i = 0; i < size; ++i) {
        const double at = points[first + i].key;
        if (i > 0 && at == points[first + i - 1].key) {
          visit(first + i, line);
          continue;
        }
        const Window window = windows[i];
        if (window.begin > pivot) {
          pivot = window.end - 1;
          suffix.resize(window.end - window.begin);
          accumulate({}, pivot, -1, window.end - window.begin, pivot, suffix.data());
          prefix[0] = {};
          base = window.end;
          built = 0;
        }
        while (window.end > base + built) {
          prefix[0] = prefix[built];
          base += built;
          built = std::min({kBatch, k, n_ - base});
          accumulate(prefix[0], base, 1, built, pivot, &prefix[1]);
        }
        line = solve(suffix[pivot - window.begin], prefix[window.end - base], pivot, at);
        visit(first + i, line);
      }
    }
  }

  Index n_;
  KeyedRows sorted_;
  Eigen::Matrix<double, Responses, Eigen::Dynamic> responses_;
  Vector weights_;
  /// Brings differences in t near 1, so that their squares cannot overflow.
  double unit_;
  double extra_variance_;
  const Runner* runner_;
};

}  // namespace ridgepursuit
