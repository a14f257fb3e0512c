#include "model/shape.hpp"

namespace ridgepursuit {

Shape::Shape(std::vector<BasisPointer> bases, Vector coefficients) : bases_(std::move(bases)) {
  set_coefficients(std::move(coefficients));
}

Shape::Shape(Mother mother, double amplitude, double shift) : mother_(mother), coefficients_(2) {
  coefficients_ << amplitude, shift;
}

void Shape::set_coefficients(Vector coefficients) {
  coefficients_ = std::move(coefficients);
  if (bases_.size() != 1) return;
  const auto& pieces = bases_[0]->pieces();
  polynomials_.resize(5, count(pieces));
  for (Index p = 0; p < count(pieces); ++p) {
    polynomials_(0, p) = pieces[p].origin;
    polynomials_.col(p).tail<4>() = pieces[p].powers.transpose() * coefficients_.segment<4>(pieces[p].first);
  }
}

void Shape::scale(double factor) {
  if (is_atom()) {
    coefficients_[0] *= factor;
  } else {
    set_coefficients(factor * coefficients_);
  }
}

void Shape::evaluate(const double* t, Index n, double* value, double* slope, bool needs_slope) const {
  if (bases_.size() == 1) return evaluate_curve(t, n, value, needs_slope ? slope : nullptr);
  if (bases_.size() == 2) return evaluate_surface(t, n, value, slope);
  mother_.evaluate(t, coefficients_[1], n, value, slope);
  Eigen::Map<Array>(value, n) *= coefficients_[0];
  Eigen::Map<Array>(slope, n) *= coefficients_[0];
}

Vector Shape::values(const MatrixRef& t) const {
  constexpr Index kBlock = 1024;
  Vector value(t.rows());
  for (Index first = 0; first < t.rows(); first += kBlock) {
    const Matrix block = t.middleRows(first, std::min(kBlock, t.rows() - first));
    Matrix slope(block.rows(), dims());
    evaluate(block.data(), block.rows(), value.data() + first, slope.data(), false);
  }
  return value;
}

void Shape::add_runs(const double* t, const double* factors, Index n, double* sums) const {
  for_each_run(t, n, [=](Index i, Index, Index at, const Eigen::Vector4d& b) {
    Eigen::Map<Eigen::Vector4d>(sums + 4 * at) += factors[i] * b;
  });
}

void Shape::evaluate_curve(const double* t, Index n, double* value, double* slope) const {
  const Eigen::Map<const Array> given(t, n);
  const bool has_limits = n > 0 && !(given.minCoeff() >= low[0] && given.maxCoeff() <= high[0]);
  if (has_limits) t = (Eigen::Map<Array>(value, n) = given.max(low[0]).min(high[0])).data();
  const double* const polynomials = polynomials_.data();
  if (slope == nullptr) {
    return bases_[0]->locate(t, n, [=](Index i, Index piece) {
      const double* p = polynomials + 5 * piece;
      const double u = t[i] - p[0];
      value[i] = p[1] + u * (p[2] + u * (p[3] + u * p[4]));
    });
  }
  bases_[0]->locate(t, n, [=](Index i, Index piece) {
    const double* p = polynomials + 5 * piece;
    const double u = t[i] - p[0];
    const double inner = p[3] + u * p[4];
    const double outer = p[2] + u * inner;
    const double derivative = outer + u * (inner + u * p[4]);
    value[i] = p[1] + u * outer;
    slope[i] = derivative;
  });
  for (Index i = 0; has_limits && i < n; ++i)
    slope[i] = given[i] < low[0] || given[i] > high[0] ? 0 : slope[i];
}

void Shape::evaluate_surface(const double* t, Index n, double* value, double* slope) const {
  const Eigen::Map<const Matrix> grid(coefficients_.data(), bases_[0]->size(), bases_[1]->size());
  for (Index i = 0; i < n; ++i) {
    const double u = std::min(high[0], std::max(low[0], t[i]));
    const double v = std::min(high[1], std::max(low[1], t[n + i]));
    const SplineBasis::Piece& along = bases_[0]->piece_at(u);
    const SplineBasis::Piece& across = bases_[1]->piece_at(v);
    const Eigen::Matrix4d patch = grid.block<4, 4>(along.first, across.first);
    const Eigen::Vector4d section = patch * across.values(v);
    value[i] = along.values(u).dot(section);
    slope[i] = u == t[i] ? along.slopes(u).dot(section) : 0;
    slope[n + i] = v == t[n + i] ? along.values(u).dot(patch * across.slopes(v)) : 0;
  }
}

}  // namespace ridgepursuit
