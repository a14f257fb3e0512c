#pragma once

#include <cstdint>

#include "base/linalg.hpp"
#include "data/data_policy.hpp"
#include "data/input_layout.hpp"
#include "model/term.hpp"

namespace ridgepursuit {

class RowSource;
struct Geometry;
struct Scaling;

/// Consecutive rows of a source. They are shuffled, so any run is a random subsample. Z stands for their
/// inputs, rows by inputs, which is never formed for many rows of a factor.
struct Block {
  const RowSource* source = nullptr;
  Index first = 0;
  Index size = 0;

  Block slice(Index offset, Index rows) const { return {source, first + offset, rows}; }
  Block head(Index rows) const { return slice(0, std::min(rows, size)); }

  Index inputs() const;
  Index outputs() const;
  MatrixRef y() const;
  VectorRef weights() const;
  /// The level codes of one of the layout's categories.
  const std::int32_t* codes(Index category) const;

  /// Z directions
  Matrix project(const MatrixRef& directions) const;
  /// The same on several threads, in blocks that can be cancelled.
  Matrix project(const Matrix& directions, const Runner& runner) const;
  /// Z' values
  Matrix accumulate(const MatrixRef& values) const;
  /// Adds Z' values to `sums`, for the inputs of `support` at least.
  void accumulate_on(const std::vector<Index>& support, const VectorRef& values, double* sums) const;
  /// One column of Z, and all of it. They are formed in `scratch` if they are not stored.
  VectorRef input(Index j, Vector& scratch) const;
  MatrixRef dense(Matrix& scratch) const;

  /// The weighted mean.
  double mean(const VectorRef& values) const;
  /// The same of values(part, offset), which is called for parts of the rows in parallel.
  template <class Values>
  double mean(const Runner& runner, const Values& values) const {
    const Eigen::Array2d sums = runner.sum_parts(size, 4096, 5, [&](Index offset, Index rows) {
      const Block part = slice(offset, rows);
      return Eigen::Array2d(values(part, offset).dot(part.weights()), part.weights().sum());
    });
    return sums[0] / sums[1];
  }
};

/// A copy of a block's inputs in single precision, for searches that pass over them many times.
class SingleBlock {
 public:
  SingleBlock(Block rows, const Runner& runner);

  Block rows() const { return rows_; }
  /// Z directions and Z' values, on the rows from `first` on.
  FloatMatrix project(const FloatMatrixRef& directions, Index first, Index size) const;
  FloatMatrix accumulate(const FloatMatrixRef& values, Index first) const;
  /// An input that is not a factor's level.
  Eigen::Map<const FloatVector> input(Index j) const;

 private:
  Block rows_;
  FloatMatrix numbers_;
};

/// The running sum after all terms, without the intercept.
Matrix sum_terms(const std::vector<Term>& terms, Block rows, const Runner& runner);

}  // namespace ridgepursuit
