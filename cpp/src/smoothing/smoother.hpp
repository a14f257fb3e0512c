#pragma once

#include <array>
#include <cmath>

#include "smoothing/sort.hpp"
#include "support/linalg.hpp"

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
        extra_variance_(extra_variance),
        runner_(&runner) {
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
    const Index run = std::max<Index>(16384, 2 * k);
    runner_->for_each(ceil_div(size, run), 15 * real(size), [&](Index part) {
      slide(k, points, part * run, std::min(size, (part + 1) * run), visit);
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
      errors[i] =
          weight(i) * square((response(i) - line.value[0]) * leave_one_out_factor(weight(i) * line.influence));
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

  void add(Sums& sums, Index i, Index pivot) const {
    const double u = t(i) - t(pivot);
    const double w = weight(i);
    sums.w += w;
    sums.u += w * u;
    sums.uu += w * u * u;
    for (int r = 0; r < Responses; ++r) {
      const double v = w * (response(i, r) - response(pivot, r));
      sums.v[r] += v;
      sums.uv[r] += u * v;
    }
  }

  LocalLine<Responses> solve(const Sums& left, const Sums& right, Index pivot, double at) const {
    const double per_weight = 1 / (left.w + right.w);
    const double mean = (left.u + right.u) * per_weight;
    const double squares = left.uu + right.uu;
    const double spread = squares + (extra_variance_ - mean * mean) * (left.w + right.w);
    const double per_spread = spread > 1e-14 * squares ? 1 / spread : 0;
    const double offset = at - t(pivot) - mean;
    LocalLine<Responses> line{};
    for (int r = 0; r < Responses; ++r) {
      const double total = left.v[r] + right.v[r];
      line.slope[r] = (left.uv[r] + right.uv[r] - mean * total) * per_spread;
      line.value[r] = response(pivot, r) + (total * per_weight + line.slope[r] * offset);
    }
    line.influence = per_weight + offset * offset * per_spread;
    return line;
  }

  // A window is a stored suffix sum up to a pivot row plus a running sum after it. Nothing is ever
  // subtracted, and the pivot is inside the window, so offsets and far points cost no digits.
  template <class Visit>
  void slide(Index k, const Keyed* points, Index first, Index last, const Visit& visit) const {
    const auto position = [&](double key) {
      return std::partition_point(sorted_.get(), sorted_.get() + n_, [=](const Keyed& a) { return a.key < key; }) -
             sorted_.get();
    };
    Index nearest = std::clamp<Index>(position(points[first].key) - k, 0, n_ - k);
    Index begin = position(t(nearest));
    begin = begin > 0 ? position(t(begin - 1)) : 0;
    Index end = begin;
    Index pivot = -1;
    std::vector<Sums> suffix;
    Sums after{};
    LocalLine<Responses> line{};
    for (Index i = first; i < last; ++i) {
      const double at = points[i].key;
      if (i == first || at != points[i - 1].key) {
        while (nearest + k < n_ && t(nearest + k) - at < at - t(nearest)) ++nearest;
        const double radius = std::max(at - t(nearest), t(nearest + k - 1) - at);
        while (at - t(begin) > radius) ++begin;
        if (begin > pivot) {
          end = std::max(end, nearest + k);
          pivot = end - 1;
          suffix.resize(end - begin);
          Sums sums{};
          for (Index j = pivot; j >= begin; --j) {
            add(sums, j, pivot);
            suffix[pivot - j] = sums;
          }
          after = {};
        }
        for (; end < n_ && t(end) - at <= radius; ++end) add(after, end, pivot);
        line = solve(suffix[pivot - begin], after, pivot, at);
      }
      visit(i, line);
    }
  }

  Index n_;
  KeyedRows sorted_;
  Eigen::Matrix<double, Responses, Eigen::Dynamic> responses_;
  Vector weights_;
  double extra_variance_;
  const Runner* runner_;
};

}  // namespace ridgepursuit
