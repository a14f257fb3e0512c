#pragma once

#include "optimise/block_values.hpp"
#include "optimise/gram.hpp"
#include "optimise/layout.hpp"

namespace ridgepursuit {

/// Writes the Jacobian of blocks of rows, and sums its products.
template <class Scalar>
class JacobianWriter {
 public:
  JacobianWriter(const FitState& state, const Layout& layout);

  /// Adds the derivatives of mix . eta on these rows, where `values` has been evaluated.
  void add(const BlockValues& values, Block rows, const Matrix& mix);
  const Gram<Scalar>& gram() const { return gram_; }

 private:
  using Run = typename Gram<Scalar>::Run;

  void gather_inputs(Block rows, const StepSpace& space);
  void put_direction(const double* slopes, const double* factors, Index slot,
                     MatrixOf<Scalar>& jacobian) const;

  const FitState* state_;
  const Layout* layout_;
  Gram<Scalar> gram_;
  std::vector<Run> runs_;
  /// The block's features, padded with zeros: one column a row.
  MatrixOf<Scalar> inputs_;
};

extern template class JacobianWriter<float>;
extern template class JacobianWriter<double>;

}  // namespace ridgepursuit
