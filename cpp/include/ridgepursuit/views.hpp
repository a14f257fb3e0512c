#pragma once

#include <cstddef>

namespace ridgepursuit {

using Index = std::ptrdiff_t;

/// A non-owning vector. The stride counts elements.
template <class T>
struct VectorView {
  T* data = nullptr;
  Index size = 0;
  Index stride = 1;

  T& operator[](Index i) const { return data[i * stride]; }
};

/// A non-owning matrix. Strides count elements.
template <class T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 1;

  static MatrixView row_major(T* data, Index rows, Index cols) { return {data, rows, cols, cols, 1}; }
  static MatrixView column_major(T* data, Index rows, Index cols) { return {data, rows, cols, 1, rows}; }

  T& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }
  VectorView<T> column(Index j) const { return {data + j * col_stride, rows, row_stride}; }
  VectorView<T> row(Index i) const { return {data + i * row_stride, cols, col_stride}; }
  MatrixView slice(Index first, Index count) const {
    return {cols > 0 ? data + first * row_stride : data, count, cols, row_stride, col_stride};
  }
};

using InputVector = VectorView<const double>;
using InputMatrix = MatrixView<const double>;
using OutputVector = VectorView<double>;
using OutputMatrix = MatrixView<double>;

}  // namespace ridgepursuit
