#include "base/eigenvectors.hpp"

#include <Eigen/Eigenvalues>

namespace ridgepursuit {

Matrix eigenvectors(const Matrix& symmetric) {
  return Eigen::SelfAdjointEigenSolver<Matrix>(symmetric).eigenvectors();
}

Matrix orthonormal_basis(const Matrix& spanning, double tolerance) {
  Matrix basis = Matrix::Zero(spanning.rows(), spanning.cols());
  Index size = 0;
  for (Index k = 0; k < spanning.cols(); ++k) {
    Vector next = spanning.col(k);
    next.stableNormalize();
    for (int pass = 0; pass < 2; ++pass) next -= product(basis, cross(basis, next));
    if (next.norm() > tolerance) basis.col(size++) = next.normalized();
  }
  return basis.leftCols(size);
}

}  // namespace ridgepursuit
