#include "optimise/step_space.hpp"

namespace ridgepursuit {

StepSpace::StepSpace(std::vector<Index> support, const Matrix& spanning)
    : support_(std::move(support)), basis_(Matrix::Zero(spanning.rows(), spanning.cols())) {
  Index size = 0;
  for (const auto& column : spanning.colwise()) {
    Vector next = Vector::Zero(column.size());
    next(support_) = column(support_);
    next.stableNormalize();
    for (int pass = 0; pass < 2; ++pass) next -= product(basis_, cross(basis_, next));
    if (next.norm() > 1e-6) basis_.col(size++) = next.normalized();
  }
  basis_.conservativeResize(Eigen::NoChange, size);
}

Vector StepSpace::coordinates(const VectorRef& by_input) const {
  return is_span() ? Vector(cross(basis_, by_input)) : Vector(by_input(support_));
}

Matrix StepSpace::form(const Matrix& by_input) const {
  return is_span() ? cross(basis_, product(by_input, basis_)) : Matrix(by_input(support_, support_));
}

Matrix StepSpace::diagonal_form(const Vector& on_support) const {
  if (!is_span()) return on_support.asDiagonal();
  const Matrix rows = basis_(support_, Eigen::all);
  return cross(rows, Matrix(on_support.asDiagonal() * rows));
}

void StepSpace::move(Eigen::Ref<Vector> direction, const VectorRef& step) const {
  if (is_span()) {
    direction += product(basis_, step);
  } else {
    direction(support_) += step;
  }
}

}  // namespace ridgepursuit
