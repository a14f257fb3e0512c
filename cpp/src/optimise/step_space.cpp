#include "optimise/step_space.hpp"

#include "base/eigenvectors.hpp"
#include "base/indexing.hpp"

namespace ridgepursuit {

StepSpace::StepSpace(std::vector<Index> support, const Matrix& spanning)
    : support_(std::move(support)), basis_(orthonormal_basis(only_rows(spanning, support_), 1e-6)) {}

Vector StepSpace::coordinates(const VectorRef& by_input) const {
  return is_span() ? Vector(cross(basis_, by_input)) : entries(by_input, support_);
}

Matrix StepSpace::form(const Matrix& by_input) const {
  return is_span() ? cross(basis_, product(by_input, basis_)) : submatrix(by_input, support_);
}

Matrix StepSpace::diagonal_form(const Vector& on_support) const {
  if (!is_span()) return on_support.asDiagonal();
  const Matrix rows = rows_of(basis_, support_);
  return cross(rows, Matrix(on_support.asDiagonal() * rows));
}

void StepSpace::move(Eigen::Ref<Vector> direction, const VectorRef& step) const {
  if (is_span()) {
    direction += product(basis_, step);
  } else {
    for (Index k = 0; k < size(); ++k) direction[support_[k]] += step[k];
  }
}

void stiffen(Eigen::Ref<Matrix> hessian, const Vector& normal, double stiffness) {
  for (Index j = 0; j < normal.size(); ++j) {
    for (Index i = 0; i < normal.size(); ++i) hessian(i, j) += stiffness * normal[i] * normal[j];
  }
}

}  // namespace ridgepursuit
