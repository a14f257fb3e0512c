#pragma once

#include "optimise/solver_policy.hpp"

namespace ridgepursuit {

/// What one term may be: its inputs, how many columns of them, and its kind of shape. A direction's length is
/// its scale: 1 for a spline, the steepness of a sigmoid, the dilation of a ridgelet.
class TermSpec {
 public:
  /// Any term of the options' family, on all inputs of these rows that vary.
  TermSpec(const Options& options, Block rows, const SolverPolicy& policy);
  /// A curve of fine detail along one input, which keeps its many knots.
  TermSpec detail_of(Index input) const;

  const SolverPolicy& policy() const { return *policy_; }
  const Geometry& geometry() const { return space_->geometry; }
  bool has_atoms() const { return has_atoms_; }
  Mother mother() const { return mother_; }
  bool is_detail() const { return is_detail_; }

  /// The inputs that it may use, and the same by column and by group.
  const std::vector<Index>& inputs() const { return inputs_; }
  const Geometry::Partition& columns() const { return columns_; }
  const Geometry::Partition& groups() const { return groups_; }
  Index most_columns() const { return most_columns_; }
  bool is_sparse() const { return most_columns_ < count(columns_); }
  /// The inputs for a term along these directions: all, or those of its largest columns.
  std::vector<Index> support(const MatrixRef& directions) const;
  /// Whether a direction on this support is moved within small spans.
  bool is_wide(const std::vector<Index>& support) const {
    return count(support) > policy_->most_exact_inputs;
  }

  /// The zero spline on knots for the projections t on these directions.
  Shape blank_spline(const MatrixRef& t, const Matrix& directions, Index intervals,
                     const Runner& runner) const;

  double length(const VectorRef& direction) const;
  /// The factor that brings a direction to the nearest allowed length.
  double rescaling(const VectorRef& direction) const;
  /// The lengths worth screening along a direction.
  std::vector<double> trial_lengths(const VectorRef& direction) const;
  /// If a step along `descent` must not change the length, the vector that it must be orthogonal to.
  /// Otherwise zero.
  Vector held_normal(const VectorRef& direction, const VectorRef& descent) const;

 private:
  const SolverPolicy* policy_;
  const InputSpace* space_;
  std::vector<Index> inputs_;
  Geometry::Partition columns_, groups_;
  Index most_columns_;
  bool has_atoms_;
  bool is_detail_ = false;
  Mother mother_;
  /// Lengths are in these units, or in standard deviations if it is empty.
  Vector cube_sides_;
  /// The allowed lengths, or the two ends of their range.
  std::vector<double> lengths_{1};
  bool is_range_ = false;
};

using SpecPointer = std::shared_ptr<const TermSpec>;

}  // namespace ridgepursuit
