#pragma once

#include <array>
#include <cstdint>

#include "base/linalg.hpp"

namespace ridgepursuit {

/// Cubic B-splines on increasing knots, continued linearly beyond the first and the last.
class SplineBasis {
 public:
  static constexpr Index kMaxKnots = 65000;
  /// No interval may be narrower than this share of the average one.
  static constexpr double kLeastGap = 0.05;

  /// Where four basis functions are active. Column p holds their coefficients of (t - origin)^p.
  struct Piece {
    Eigen::Matrix4d powers;
    double origin;
    int first;

    Eigen::Vector4d values(double t) const {
      const double u = t - origin;
      return powers.col(0) + u * (powers.col(1) + u * (powers.col(2) + u * powers.col(3)));
    }
    Eigen::Vector4d slopes(double t) const {
      const double u = t - origin;
      return powers.col(1) + u * (2 * powers.col(2) + 3 * u * powers.col(3));
    }
  };

  /// Whether these knots are within the limits above.
  static bool accepts(const Vector& knots);
  explicit SplineBasis(Vector knots);

  const Vector& knots() const { return knots_; }
  Index intervals() const { return knots_.size() - 1; }
  Index size() const { return knots_.size() + 2; }
  const std::vector<Piece>& pieces() const { return pieces_; }
  /// The coefficients that give the function t.
  Vector greville() const;

  /// Calls visit(i, piece) for each of n points, without a branch: no cell of a fine grid holds two knots.
  template <class Visit>
  void locate(const double* t, Index n, const Visit& visit) const {
    constexpr Index kChunk = 64;
    std::array<int, kChunk> cells;
    const std::uint16_t* const first_piece = first_piece_.data();
    const double* const ends = ends_.data();
    for (Index first = 0; first < n; first += kChunk) {
      const Index size = std::min(kChunk, n - first);
      for (Index i = 0; i < size; ++i) cells[i] = cell(t[first + i]);
      for (Index i = 0; i < size; ++i) {
        const Index piece = first_piece[cells[i]];
        visit(first + i, piece + static_cast<Index>(t[first + i] > ends[piece]));
      }
    }
  }
  const Piece& piece_at(double t) const {
    const Index piece = first_piece_[cell(t)];
    return pieces_[piece + static_cast<Index>(t > ends_[piece])];
  }

 private:
  double knot(Index i) const;
  int cell(double t) const {
    const double position = (t - start_) * cells_per_unit_;
    const double floored = position > 0 ? position : 0;
    return static_cast<int>(floored < last_cell_ ? floored : last_cell_);
  }

  Vector knots_;
  std::vector<Piece> pieces_;
  /// Where each piece ends.
  Vector ends_;
  double start_;
  double cells_per_unit_ = 0;
  double last_cell_ = 0;
  std::vector<std::uint16_t> first_piece_;
};

}  // namespace ridgepursuit
