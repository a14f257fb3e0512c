#include "base/thin_products.hpp"

#include <array>

namespace ridgepursuit {
namespace {

template <class Scalar>
using Operand = Eigen::Ref<const MatrixOf<Scalar>>;
template <class Scalar>
using Output = Eigen::Ref<MatrixOf<Scalar>>;

/// Calls body(first, width) on runs of columns, with the width, at most `Most`, as a compile-time constant.
template <int Most, class Body>
void in_tiles(Index first, Index end, const Body& body) {
  for (; first + Most <= end; first += Most) body(first, std::integral_constant<int, Most>());
  if constexpr (Most > 1) in_tiles<Most - 1>(first, end, body);
}

template <int Rows, int Columns, class Scalar>
void product_tile(const Operand<Scalar>& tall, const Operand<Scalar>& small, Output<Scalar>& out, Index row,
                  Index column) {
  using Strip = Eigen::Array<Scalar, Rows, 1>;
  std::array<Strip, Columns> sums;
  for (int c = 0; c < Columns; ++c) sums[c] = Eigen::Map<const Strip>(&out(row, column + c));
  const Scalar* values = tall.data() + row;
  const Scalar* factors = small.col(column).data();
  for (Index j = 0; j < tall.cols(); ++j, values += tall.outerStride()) {
    const Strip strip = Eigen::Map<const Strip>(values);
    for (int c = 0; c < Columns; ++c) sums[c] += strip * factors[j + c * small.outerStride()];
  }
  for (int c = 0; c < Columns; ++c) Eigen::Map<Strip>(&out(row, column + c)) = sums[c];
}

template <class Scalar>
void product_of(const Operand<Scalar>& tall, const Operand<Scalar>& small, Output<Scalar>& out) {
  constexpr int kRows = 2 * kRegister<Scalar>;
  in_tiles<5>(0, small.cols(), [&](Index column, auto width) {
    Index row = 0;
    for (; row + kRows <= tall.rows(); row += kRows)
      product_tile<kRows, width(), Scalar>(tall, small, out, row, column);
    for (; row < tall.rows(); ++row) product_tile<1, width(), Scalar>(tall, small, out, row, column);
  });
}

template <int Left, int Right, class Scalar>
void cross_tile(const Operand<Scalar>& a, const Operand<Scalar>& b, Output<Scalar>& sum, Index left,
                Index right) {
  using Strip = Eigen::Array<Scalar, kRegister<Scalar>, 1>;
  std::array<Strip, std::size_t{Left} * Right> sums;
  for (Strip& strip : sums) strip.setZero();
  const Scalar* first = a.col(left).data();
  const Scalar* second = b.col(right).data();
  const Index whole = a.rows() / kRegister<Scalar> * kRegister<Scalar>;
  for (Index i = 0; i < whole; i += kRegister<Scalar>) {
    for (int l = 0; l < Left; ++l) {
      const Strip strip = Eigen::Map<const Strip>(first + l * a.outerStride() + i);
      for (int r = 0; r < Right; ++r)
        sums[l * Right + r] += strip * Eigen::Map<const Strip>(second + r * b.outerStride() + i);
    }
  }
  for (int l = 0; l < Left; ++l) {
    for (int r = 0; r < Right; ++r) sum(left + l, right + r) += sums[l * Right + r].sum();
  }
  for (Index i = whole; i < a.rows(); ++i) {
    for (int k = 0; k < Left * Right; ++k)
      sum(left + k / Right, right + k % Right) += a(i, left + k / Right) * b(i, right + k % Right);
  }
}

template <class Scalar>
void cross_of(const Operand<Scalar>& a, const Operand<Scalar>& b, Output<Scalar>& sum) {
  in_tiles<4>(0, a.cols(), [&](Index left, auto height) {
    in_tiles<3>(0, b.cols(), [&](Index right, auto width) {
      cross_tile<decltype(height)::value, width(), Scalar>(a, b, sum, left, right);
    });
  });
}

}  // namespace

void add_thin_product(const MatrixRef& tall, const MatrixRef& small, Eigen::Ref<Matrix> out) {
  product_of<double>(tall, small, out);
}
void add_thin_product(const FloatMatrixRef& tall, const FloatMatrixRef& small, Eigen::Ref<FloatMatrix> out) {
  product_of<float>(tall, small, out);
}
void add_thin_cross(const MatrixRef& a, const MatrixRef& b, Eigen::Ref<Matrix> sum) {
  cross_of<double>(a, b, sum);
}
void add_thin_cross(const FloatMatrixRef& a, const FloatMatrixRef& b, Eigen::Ref<FloatMatrix> sum) {
  cross_of<float>(a, b, sum);
}

}  // namespace ridgepursuit
