#pragma once

#include "base/linalg.hpp"

namespace ridgepursuit {

/// The changes that one step may make to a direction: any on its support, or only those in a small span.
/// Vectors and forms "by input" cover all inputs; the others are in the space's own coordinates.
class StepSpace {
 public:
  /// A direction with more inputs than this is cheaper to move by many narrow steps than by a few exact ones.
  static constexpr Index kMostInputs = 64;
  static bool is_wide(const std::vector<Index>& support) { return count(support) > kMostInputs; }

  StepSpace() = default;
  explicit StepSpace(std::vector<Index> support) : support_(std::move(support)) {}
  /// The span of these columns, with their entries outside the support taken as zero.
  StepSpace(std::vector<Index> support, const Matrix& spanning);

  Index size() const { return is_span() ? basis_.cols() : count(support_); }
  bool is_span() const { return basis_.size() > 0; }
  bool operator==(const StepSpace& other) const {
    return !is_span() && !other.is_span() && support_ == other.support_;
  }

  Vector coordinates(const VectorRef& by_input) const;
  /// A quadratic form by input, or a diagonal one on the support, in the space's coordinates.
  Matrix form(const Matrix& by_input) const;
  Matrix diagonal_form(const Vector& on_support) const;
  /// Adds the step with these coordinates to a direction.
  void move(Eigen::Ref<Vector> direction, const VectorRef& step) const;

  /// Calls visit(k, column) with the rows' projections on each coordinate k.
  template <class Visit>
  void for_each_feature(const MatrixRef& z, const Visit& visit) const {
    const Matrix projected = is_span() ? product(z, basis_) : Matrix();
    for (Index k = 0; k < size(); ++k)
      visit(k, is_span() ? VectorRef(projected.col(k)) : VectorRef(z.col(support_[k])));
  }

 private:
  std::vector<Index> support_;
  /// Orthonormal columns by input.
  Matrix basis_;
};

}  // namespace ridgepursuit
