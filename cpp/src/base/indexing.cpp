#include "base/indexing.hpp"

namespace ridgepursuit {

Vector entries(const VectorRef& values, const std::vector<Index>& chosen) {
  Vector picked(count(chosen));
  for (Index k = 0; k < picked.size(); ++k) picked[k] = values[chosen[k]];
  return picked;
}

Matrix rows_of(const MatrixRef& values, const std::vector<Index>& chosen) {
  Matrix picked(count(chosen), values.cols());
  for (Index j = 0; j < picked.cols(); ++j) {
    for (Index k = 0; k < picked.rows(); ++k) picked(k, j) = values(chosen[k], j);
  }
  return picked;
}

Matrix columns_of(const MatrixRef& values, const std::vector<Index>& chosen) {
  Matrix picked(values.rows(), count(chosen));
  for (Index k = 0; k < picked.cols(); ++k) {
    for (Index i = 0; i < picked.rows(); ++i) picked(i, k) = values(i, chosen[k]);
  }
  return picked;
}

Matrix submatrix(const MatrixRef& values, const std::vector<Index>& chosen) {
  return rows_of(columns_of(values, chosen), chosen);
}

Matrix only_rows(const MatrixRef& values, const std::vector<Index>& chosen) {
  Matrix kept = Matrix::Zero(values.rows(), values.cols());
  for (Index j = 0; j < kept.cols(); ++j) {
    for (const Index i : chosen) kept(i, j) = values(i, j);
  }
  return kept;
}

Vector scattered(const VectorRef& values, const std::vector<Index>& chosen, Index size) {
  Vector all = Vector::Zero(size);
  for (Index k = 0; k < count(chosen); ++k) all[chosen[k]] = values[k];
  return all;
}

}  // namespace ridgepursuit
