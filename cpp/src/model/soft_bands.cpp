#include "model/soft_bands.hpp"

#include "base/indexing.hpp"

namespace ridgepursuit {
namespace {

/// The last knot at or below t, or the first.
Index knot_below(const Vector& at, double t) {
  // Halving by a choice, not a branch, which could not be predicted.
  Index below = 0;
  for (Index left = at.size(); left > 1; left -= left / 2) below += at[below + left / 2] <= t ? left / 2 : 0;
  return below;
}

double slope_from(const Warp& warp, Index below, double t) {
  const Index last = warp.at.size() - 1;
  const bool is_beyond = t < warp.at[0] || below == last;
  const Index from = is_beyond ? 0 : below;
  const Index to = is_beyond ? last : below + 1;
  return (warp.values[to] - warp.values[from]) / (warp.at[to] - warp.at[from]);
}

bool is_sound(const Warp& warp) {
  return warp.at.size() >= 2 && warp.values.size() == warp.at.size() && warp.at.allFinite() &&
         warp.values.allFinite() &&
         std::adjacent_find(warp.at.begin(), warp.at.end(), std::greater_equal<>()) == warp.at.end();
}

}  // namespace

double Warp::operator()(double t) const {
  // Anything further is out of every row's reach, and its square could overflow.
  constexpr double kOutOfReach = 1e30;
  const Index below = knot_below(at, t);
  return std::clamp(values[below] + slope_from(*this, below, t) * (t - at[below]), -kOutOfReach, kOutOfReach);
}

double Warp::slope(double t) const { return slope_from(*this, knot_below(at, t), t); }

Matrix SoftBands::directions() const {
  Matrix all = Matrix::Zero(ridges.rows(), size());
  for (Index b = 0; b < count(axes); ++b) all(axes[b], b) = 1;
  all.rightCols(ridges.cols()) = ridges;
  return all;
}

Matrix SoftBands::projections(const MatrixRef& z) const {
  Matrix all(size(), z.rows());
  all.topRows(count(axes)) = columns_of(z, axes).transpose();
  all.bottomRows(ridges.cols()) = product(z, ridges).transpose();
  return all;
}

Matrix SoftBands::coordinates(const MatrixRef& z) const {
  Matrix all = projections(z);
  for (Index b = 0; b < size(); ++b) {
    for (Index i = 0; i < all.cols(); ++i) all(b, i) = warps[b](all(b, i));
  }
  return all;
}

Matrix SoftBands::slopes(const MatrixRef& z) const {
  const Matrix t = projections(z);
  Matrix all = directions();
  for (Index b = 0; b < size(); ++b) all.col(b) *= warps[b].slope(t(b, 0));
  return all;
}

bool SoftBands::is_consistent(Index inputs) const {
  return ridges.rows() == inputs && ridges.allFinite() && count(warps) == size() &&
         std::all_of(axes.begin(), axes.end(), [&](Index j) { return j < inputs; }) &&
         std::all_of(warps.begin(), warps.end(), [](const Warp& warp) { return is_sound(warp); });
}

}  // namespace ridgepursuit
