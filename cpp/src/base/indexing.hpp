#pragma once

#include "base/linalg.hpp"

// Eigen's indexed views, compiled once.
namespace ridgepursuit {

Vector entries(const VectorRef& values, const std::vector<Index>& chosen);
Matrix rows_of(const MatrixRef& values, const std::vector<Index>& chosen);
Matrix columns_of(const MatrixRef& values, const std::vector<Index>& chosen);
/// The chosen rows and columns of a square matrix.
Matrix submatrix(const MatrixRef& values, const std::vector<Index>& chosen);

/// The matrix with all other rows set to zero.
Matrix only_rows(const MatrixRef& values, const std::vector<Index>& chosen);
/// A vector of this size that is zero but for the chosen entries.
Vector scattered(const VectorRef& values, const std::vector<Index>& chosen, Index size);

}  // namespace ridgepursuit
