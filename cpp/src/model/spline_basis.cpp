#include "model/spline_basis.hpp"

namespace ridgepursuit {

bool SplineBasis::accepts(const Vector& knots) {
  const Index gaps = knots.size() - 1;
  return gaps >= 1 && gaps < kMaxKnots && (knots.array().abs() < 1e100).all() &&
         (knots.tail(gaps) - knots.head(gaps)).minCoeff() >
             1e-50 + kLeastGap * std::abs(knots[gaps] - knots[0]) / real(gaps);
}

SplineBasis::SplineBasis(Vector knots)
    : knots_(std::move(knots)), ends_(knots_.size() + 1), start_(knots_[0]) {
  pieces_.resize(intervals() + 2);
  for (Index i = 0; i < intervals(); ++i) {
    // The Cox-de Boor recurrence, on polynomials in t - knot(i).
    Eigen::Matrix4d lower = Eigen::Matrix4d::Zero();
    lower(0, 0) = 1;
    for (Index degree = 1; degree <= 3; ++degree) {
      Eigen::Matrix4d raised = Eigen::Matrix4d::Zero();
      for (Index j = 0; j < degree; ++j) {
        const double left = knot(i + j + 1 - degree);
        Eigen::RowVector4d rising = (knot(i) - left) * lower.row(j);
        rising.tail<3>() += lower.row(j).head<3>();
        rising /= knot(i + j + 1) - left;
        raised.row(j + 1) += rising;
        raised.row(j) += lower.row(j) - rising;
      }
      lower = raised;
    }
    pieces_[i + 1] = {lower, knot(i), static_cast<int>(i)};
  }
  const auto tangent = [](const Piece& piece, double t) {
    Piece line{Eigen::Matrix4d::Zero(), t, piece.first};
    line.powers.col(0) = piece.values(t);
    line.powers.col(1) = piece.slopes(t);
    return line;
  };
  pieces_.front() = tangent(pieces_[1], knots_[0]);
  pieces_.back() = tangent(pieces_[intervals()], knots_[intervals()]);
  ends_ << knots_, kInfinity;
  cells_per_unit_ = 1.01 / (knots_.tail(intervals()) - knots_.head(intervals())).minCoeff();
  last_cell_ = std::floor((knots_[intervals()] - start_) * cells_per_unit_) + 1;
  for (int at = 0, piece = 0; at <= last_cell_; ++at) {
    while (piece < knots_.size() && cell(knots_[piece]) < at) ++piece;
    first_piece_.push_back(static_cast<std::uint16_t>(piece));
  }
}

double SplineBasis::knot(Index i) const {
  const Index last = intervals();
  if (i < 0) return knots_[0] + real(i) * (knots_[1] - knots_[0]);
  if (i > last) return knots_[last] + real(i - last) * (knots_[last] - knots_[last - 1]);
  return knots_[i];
}

Vector SplineBasis::greville() const {
  return Vector::NullaryExpr(size(), [&](Index j) { return (knot(j - 2) + knot(j - 1) + knot(j)) / 3; });
}

}  // namespace ridgepursuit
