#pragma once

#include "data/geometry.hpp"
#include "data/scaling.hpp"

namespace ridgepursuit {

/// How far curves and inputs run on beyond their training range, as a share of it.
constexpr double kMargin = 0.25;

struct RowSource;

/// Consecutive rows of a sample. They are shuffled, so any run is a random subsample.
struct Block {
  const RowSource* sample = nullptr;
  Index first = 0;
  Index size = 0;

  MatrixRef z() const;
  MatrixRef y() const;
  VectorRef weights() const;
  /// Whether a curve should level off at the fences of its projections. It should if its directions
  /// cancel correlated inputs, since a row that breaks the correlation then lands far out.
  bool needs_fences(const Matrix& directions) const;
  /// z directions, in blocks that can be cancelled.
  Matrix project(const Matrix& directions, const Runner& runner) const;
  Block slice(Index offset, Index rows) const { return {sample, first + offset, rows}; }
  Block head(Index rows) const { return slice(0, std::min(rows, size)); }
  double mean(const VectorRef& values) const { return values.dot(weights()) / weights().sum(); }
  /// The same of values(part, offset), which is called for parts of the rows in parallel.
  template <class Values>
  double mean(const Runner& runner, const Values& values) const {
    const auto parts = runner.map_parts(size, 4096, 5, [&](Index offset, Index rows) {
      const Block part = slice(offset, rows);
      return Eigen::Array2d(values(part, offset).dot(part.weights()), part.weights().sum());
    });
    Eigen::Array2d sums = Eigen::Array2d::Zero();
    for (const Eigen::Array2d& part : parts) sums += part;
    return sums[0] / sums[1];
  }
};

/// The caller's rows, shuffled and standardised, followed by any validation rows. Weights average 1.
struct RowSource {
  /// `given` replaces the scaling that would be learnt.
  RowSource(const Data& data, const Loss& loss, double margin, const Scaling* given, std::uint64_t seed,
         const Runner& runner);
  /// A copy of some rows, without the scaling and the geometry.
  RowSource(Block rows, const std::vector<Index>& chosen)
      : training_rows(count(chosen)),
        z(rows.z()(chosen, Eigen::all)),
        y(rows.y()(chosen, Eigen::all)),
        weights(rows.weights()(chosen)) {}

  Block training() const { return {this, 0, training_rows}; }
  Block validation() const { return {this, training_rows, z.rows() - training_rows}; }
  /// Moves the first training rows to the end of the training rows.
  void rotate(Index rows, const Runner& runner);

  Index training_rows = 0;
  Matrix z, y;
  Vector weights;
  /// The caller's index of each training row.
  std::vector<Index> source_rows;
  Scaling scaling;
  Geometry geometry;
};

inline MatrixRef Block::z() const { return sample->z.middleRows(first, size); }
inline MatrixRef Block::y() const { return sample->y.middleRows(first, size); }
inline VectorRef Block::weights() const { return sample->weights.segment(first, size); }

/// Throws unless the shapes agree, the values are usable and the size is within the limits.
void check_data(const Data& data, const Loss& loss);

}  // namespace ridgepursuit
