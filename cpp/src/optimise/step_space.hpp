#pragma once

#include "data/block.hpp"

namespace ridgepursuit {

/// The changes that one step may make to a direction: any on its support, or only those in a small span.
/// Vectors and forms "by input" cover all inputs; the others are in the space's own coordinates.
class StepSpace {
 public:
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
  void for_each_feature(Block rows, const Visit& visit) const {
    const Matrix projected = is_span() ? rows.project(basis_) : Matrix();
    Vector scratch;
    for (Index k = 0; k < size(); ++k) {
      if (is_span()) {
        visit(k, VectorRef(projected.col(k)));
      } else {
        visit(k, rows.input(support_[k], scratch));
      }
    }
  }

 private:
  std::vector<Index> support_;
  /// Orthonormal columns by input.
  Matrix basis_;
};

/// Makes steps along `normal` costly in a Hessian.
void stiffen(Eigen::Ref<Matrix> hessian, const Vector& normal, double stiffness);

}  // namespace ridgepursuit
