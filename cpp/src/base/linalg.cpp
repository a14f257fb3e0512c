#include "base/linalg.hpp"

#include <Eigen/Cholesky>

#include "base/thin_products.hpp"

namespace ridgepursuit {

namespace {

/// Tall operands go through the thin kernels a cache-sized block of rows at a time.
constexpr Index kThinRows = 512;
constexpr Index kThinColumns = 32;
constexpr Index kPanelColumns = 12;

template <class Result, class Operand>
Result any_product(const Operand& a, const Operand& b) {
  if (a.cols() > 2 * kThinColumns && b.cols() <= kThinColumns && a.rows() >= 64) {
    // Directions in many inputs are often sparse, and then most of a need not be read.
    if (8 * (b.array() != 0).count() < a.cols() * std::min<Index>(b.cols() + 1, 6)) {
      Result out = Result::Zero(a.rows(), b.cols());
      for (Index k = 0; k < b.size(); ++k) {
        const auto factor = b(k % b.rows(), k / b.rows());
        if (factor != 0) out.col(k / b.rows()) += factor * a.col(k % b.rows());
      }
      return out;
    }
  }

  Result out = Result::Zero(a.rows(), b.cols());
  if (b.cols() == 1) {
    out.col(0).noalias() += a * b.col(0);
    return out;
  }
  for (Index first = 0; first < a.rows(); first += kThinRows) {
    const Index rows = std::min(kThinRows, a.rows() - first);
    // Prefetchers follow only so many columns at once.
    for (Index j = 0; j < a.cols(); j += kPanelColumns) {
      const Index depth = std::min(kPanelColumns, a.cols() - j);
      add_thin_product(Operand(a.block(first, j, rows, depth)), Operand(b.middleRows(j, depth)),
                       out.middleRows(first, rows));
    }
  }
  return out;
}

template <class Result, class Operand>
Result any_cross(const Operand& a, const Operand& b) {
  Result sum = Result::Zero(a.cols(), b.cols());
  if (b.cols() == 1) {
    sum.col(0).noalias() += a.transpose() * b.col(0);
    return sum;
  }
  for (Index first = 0; first < a.rows(); first += kThinRows) {
    const Index rows = std::min(kThinRows, a.rows() - first);
    add_thin_cross(Operand(a.middleRows(first, rows)), Operand(b.middleRows(first, rows)), sum);
  }
  return sum;
}

}  // namespace

double dot(const VectorRef& a, const VectorRef& b) { return a.dot(b); }
Matrix product(const MatrixRef& a, const MatrixRef& b) { return any_product<Matrix>(a, b); }
FloatMatrix product(const FloatMatrixRef& a, const FloatMatrixRef& b) {
  return any_product<FloatMatrix>(a, b);
}
Matrix cross(const MatrixRef& a, const MatrixRef& b) { return any_cross<Matrix>(a, b); }
FloatMatrix cross(const FloatMatrixRef& a, const FloatMatrixRef& b) { return any_cross<FloatMatrix>(a, b); }

void add_outer(Eigen::Ref<Matrix> sum, const MatrixRef& a) {
  sum.selfadjointView<Eigen::Upper>().rankUpdate(a);
}
void add_outer(Eigen::Ref<FloatMatrix> sum, const FloatMatrixRef& a) {
  sum.selfadjointView<Eigen::Upper>().rankUpdate(a);
}

void add_inner(Eigen::Ref<Matrix> sum, const MatrixRef& a) {
  if (a.cols() > 2 * kThinColumns) {
    add_outer(sum, Matrix(a.transpose()));
    return;
  }
  for (Index first = 0; first < a.cols(); first += 3) {
    const Index end = std::min(first + 3, a.cols());
    add_thin_cross(a.leftCols(end), a.middleCols(first, end - first), sum.block(0, first, end, end - first));
  }
}

void mirror_upper(Matrix& square) {
  for (Index j = 0; j < square.cols(); ++j) {
    for (Index i = j + 1; i < square.rows(); ++i) square(i, j) = square(j, i);
  }
}

Cholesky::Cholesky(Matrix a) : factor_(std::move(a)) {
  const Eigen::LLT<Eigen::Ref<Matrix>> in_place(factor_);
  ok_ = in_place.info() == Eigen::Success && factor_.diagonal().allFinite();
}

Vector Cholesky::solve(Vector b) const {
  factor_.triangularView<Eigen::Lower>().solveInPlace(b);
  factor_.transpose().triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

Matrix Cholesky::inverse_factor(const Runner* runner) const {
  // A panel of the inverse is zero above its diagonal, which saves two thirds of a full solve.
  const Index size = factor_.rows();
  const Index panel = size < 256 ? 24 : 48;
  Matrix inverse = Matrix::Identity(size, size);
  const Execution serial{1, {}};
  const Runner alone(serial);
  (runner != nullptr ? *runner : alone).for_each(ceil_div(size, panel), std::pow(size, 3) / 30, [&](Index k) {
    const Index first = k * panel;
    const Index rest = size - first;
    factor_.bottomRightCorner(rest, rest)
        .triangularView<Eigen::Lower>()
        .solveInPlace(inverse.block(first, first, rest, std::min(panel, rest)));
  });
  return inverse;
}

}  // namespace ridgepursuit
