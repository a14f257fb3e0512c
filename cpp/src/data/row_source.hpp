#pragma once

#include <memory>

#include "data/block.hpp"
#include "data/geometry.hpp"
#include "model/encoder.hpp"

namespace ridgepursuit {

/// A caller's raw rows.
struct RawRows {
  InputMatrix x;
  InputMatrix y;
  /// Empty for equal weights.
  InputVector weights;
  /// What errors call x.
  const char* name = "X";
  /// Whether the schema was learnt from these rows, so that it has a gap for every cell that is no number.
  bool taught_schema = false;

  /// Rows of weight zero count as absent, so they may hold anything.
  bool counts(Index row) const { return weights.data == nullptr || weights[row] > 0; }
};

/// What all rows of a fit share: how their inputs are held and scaled, and those inputs' second moments.
struct InputSpace {
  InputSpace(const Schema& schema, const DataPolicy& given) : policy(&given), layout(schema) {}

  /// Whether a curve should level off at the fences of its projections. It should if its directions
  /// cancel correlated inputs, since a row that breaks the correlation then lands far out.
  bool needs_fences(const Matrix& directions) const;

  const DataPolicy* policy;
  InputLayout layout;
  Scaling scaling;
  /// Whether the response follows some input beyond its fences.
  bool has_real_tails = false;
  Geometry geometry;
};

/// Rows held in memory, which give out blocks. Their weights average 1.
class RowSource {
 public:
  /// Encodes the raw rows that `order` lists, and leaves them unstandardised.
  RowSource(const RawRows& raw, std::vector<Index> order, const Schema& schema,
            std::shared_ptr<const InputSpace> space, const Runner& runner);
  /// A copy of some rows.
  RowSource(Block rows, const std::vector<Index>& chosen, const Runner& runner);

  Block all() const { return {this, 0, y_.rows()}; }
  const InputSpace& space() const { return *space_; }
  const InputLayout& layout() const { return space_->layout; }
  /// The caller's index of each row; empty in a copy.
  const std::vector<Index>& callers_rows() const { return callers_rows_; }

  /// Puts the inputs and the responses in the units of a fit.
  void standardise(const Scaling& scaling, bool has_log_link, const Runner& runner);
  /// Replaces a stored input by these values, standardised.
  void set_input(Index j, const VectorRef& values, const Scaling& scaling);
  /// Replaces the fills of newly missing numbers by the estimates that a prediction would use.
  void estimate_missing(const RawRows& raw, const Encoder& encoder);
  void set_weights(Vector weights) { weights_ = std::move(weights); }

  /// For Block's use: the stored inputs, and a level's input on rows of that level or of another.
  MatrixRef numbers(Block rows) const { return numbers_.middleRows(rows.first, rows.size); }
  double level_input(Index j, bool is_at_level) const { return level_inputs_(is_at_level ? 1 : 0, j); }

  /// The same on rows whose level is unseen (0) or newly missing (1).
  double unknown_level_input(Index j, Index which) const { return level_inputs_(2 + which, j); }

 private:
  friend struct Block;

  std::shared_ptr<const InputSpace> space_;
  std::vector<Index> callers_rows_;
  Matrix numbers_;
  MatrixOf<std::int32_t> codes_;
  Matrix level_inputs_;
  Matrix y_;
  Vector weights_;
};

inline Index Block::inputs() const { return source->layout().inputs(); }
inline Index Block::outputs() const { return source->y_.cols(); }
inline MatrixRef Block::y() const { return source->y_.middleRows(first, size); }
inline VectorRef Block::weights() const { return source->weights_.segment(first, size); }
inline const std::int32_t* Block::codes(Index category) const {
  return source->codes_.data() + category * source->codes_.rows() + first;
}

inline const Geometry& geometry_of(Block rows) { return rows.source->space().geometry; }

}  // namespace ridgepursuit
