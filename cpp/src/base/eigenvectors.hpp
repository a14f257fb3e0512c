#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// Eigenvectors of a symmetric matrix, by ascending eigenvalue.
Matrix eigenvectors(const Matrix& symmetric);

/// Orthonormal columns with the same span. Columns that add less than `tolerance` of their length are
/// dropped.
Matrix orthonormal_basis(const Matrix& spanning, double tolerance);

}  // namespace ridgepursuit
