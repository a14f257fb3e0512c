#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "base/parallel.hpp"
#include "ridgepursuit/views.hpp"

// Eigen's heavy kernels are compiled once, behind the functions here.
namespace ridgepursuit {

template <class T>
using MatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Array = Eigen::ArrayXd;
using MatrixRef = Eigen::Ref<const Matrix>;
using VectorRef = Eigen::Ref<const Vector>;
using FloatMatrix = Eigen::MatrixXf;
using FloatVector = Eigen::VectorXf;
using FloatMatrixRef = Eigen::Ref<const FloatMatrix>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

constexpr double square(double x) { return x * x; }
constexpr double real(Index i) { return static_cast<double>(i); }
constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
template <class Container>
Index count(const Container& items) {
  return static_cast<Index>(items.size());
}

/// 0, 1, ..., size - 1
inline std::vector<Index> indices(Index size) {
  std::vector<Index> all(size);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

inline std::vector<double> to_list(const Vector& values) { return {values.begin(), values.end()}; }

/// The argument must be storage, not an expression.
inline InputVector view(const VectorRef& values) { return {values.data(), values.size(), 1}; }
inline InputMatrix matrix_view(const MatrixRef& values) {
  return {values.data(), values.rows(), values.cols(), 1, values.outerStride()};
}
inline Matrix to_matrix(InputMatrix values) {
  return Matrix::NullaryExpr(values.rows, values.cols, [&](Index i, Index j) { return values(i, j); });
}
inline OutputMatrix output_view(Matrix& values) {
  return OutputMatrix::column_major(values.data(), values.rows(), values.cols());
}

template <class T>
void fill(MatrixView<T> out, int value) {
  for (Index k = 0; k < out.cols; ++k) {
    for (Index i = 0; i < out.rows; ++i) out(i, k) = static_cast<T>(value);
  }
}

double dot(const VectorRef& a, const VectorRef& b);
Matrix product(const MatrixRef& a, const MatrixRef& b);
FloatMatrix product(const FloatMatrixRef& a, const FloatMatrixRef& b);
/// a' b
Matrix cross(const MatrixRef& a, const MatrixRef& b);
FloatMatrix cross(const FloatMatrixRef& a, const FloatMatrixRef& b);
/// Adds a a' to the upper triangle of `sum`.
void add_outer(Eigen::Ref<Matrix> sum, const MatrixRef& a);
void add_outer(Eigen::Ref<FloatMatrix> sum, const FloatMatrixRef& a);
/// Adds a' a to the upper triangle of `sum`, and overwrites some of the rest.
void add_inner(Eigen::Ref<Matrix> sum, const MatrixRef& a);

/// Copies the upper triangle onto the lower one.
void mirror_upper(Matrix& square);

/// A = L L', from the lower triangle of A.
class Cholesky {
 public:
  Cholesky() = default;
  explicit Cholesky(Matrix a);

  bool ok() const { return ok_; }
  Vector solve(Vector b) const;
  /// L^-1, so that A^-1 = L^-T L^-1.
  Matrix inverse_factor(const Runner* runner = nullptr) const;
  Vector pivots() const { return factor_.diagonal().cwiseAbs2(); }

 private:
  Matrix factor_;
  bool ok_ = false;
};

}  // namespace ridgepursuit
