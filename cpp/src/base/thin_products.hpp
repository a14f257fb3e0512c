#pragma once

#include "base/linalg.hpp"

// Products of a block of rows with a few columns. At these shapes a general kernel spends half its time
// packing.
namespace ridgepursuit {

/// The entries of one vector register.
template <class Scalar>
constexpr Index kRegister = std::max<Index>(EIGEN_IDEAL_MAX_ALIGN_BYTES, 16) / sizeof(Scalar);

/// out += tall * small
void add_thin_product(const MatrixRef& tall, const MatrixRef& small, Eigen::Ref<Matrix> out);
void add_thin_product(const FloatMatrixRef& tall, const FloatMatrixRef& small, Eigen::Ref<FloatMatrix> out);

/// sum += a' b
void add_thin_cross(const MatrixRef& a, const MatrixRef& b, Eigen::Ref<Matrix> sum);
void add_thin_cross(const FloatMatrixRef& a, const FloatMatrixRef& b, Eigen::Ref<FloatMatrix> sum);

}  // namespace ridgepursuit
