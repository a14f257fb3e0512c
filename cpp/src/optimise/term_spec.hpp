#pragma once

#include "data/row_source.hpp"
#include "model/mother.hpp"

namespace ridgepursuit {

/// The ridge functions that a fit may use. A direction's length is its scale: 1 for a spline,
/// the steepness of a sigmoid, the dilation of a ridgelet.
class TermSpec {
 public:
  TermSpec(const Options& options, const RowSource& sample);

  const Geometry& geometry() const { return *geometry_; }
  bool has_atoms() const { return has_atoms_; }
  Mother mother() const { return mother_; }
  /// The most inputs that a direction may use.
  Index max_inputs() const { return max_inputs_; }
  bool is_sparse() const { return max_inputs_ < count(geometry_->varying); }
  /// The inputs that a term along these directions may use: all, or its largest.
  std::vector<Index> support(const MatrixRef& directions) const;

  double length(const VectorRef& direction) const;
  /// The factor that brings a direction to the nearest allowed length.
  double rescaling(const VectorRef& direction) const;
  /// The lengths worth screening along a direction.
  std::vector<double> trial_lengths(const VectorRef& direction) const;
  /// If a step along `descent` must not change the length, the vector that it must be orthogonal to.
  /// Otherwise zero.
  Vector held_normal(const VectorRef& direction, const VectorRef& descent) const;

 private:
  const Geometry* geometry_;
  bool has_atoms_;
  Mother mother_;
  Index max_inputs_;
  /// Lengths are in these units, or in standard deviations if it is empty.
  Vector cube_sides_;
  /// The allowed lengths, or the two ends of their range.
  std::vector<double> lengths_;
  bool is_range_ = false;
};

}  // namespace ridgepursuit
