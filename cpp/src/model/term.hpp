#pragma once

#include <optional>

#include "model/shape.hpp"

namespace ridgepursuit {

/// One update of the running sum: f <- keep f + loadings shape(t).
struct Side {
  Shape shape;
  double keep = 1;
};

/// A local term's `outside` replaces its own side where |t - center| >= half_width.
struct Band {
  double center = 0;
  double half_width = 0;
  Side outside;

  bool contains(double t) const { return std::abs(t - center) < half_width; }
};

/// A ridge function of the standardised inputs.
struct Term {
  /// Inputs by 1, or by 2 for a plane.
  Matrix directions;
  Vector loadings = Vector::Ones(1);
  Side inside;
  std::optional<Band> band;

  /// On the training rows: the term's contribution to the final sum, and the range of its projections.
  double mean = 0;
  double spread = 0;
  std::array<double, 2> low{};
  std::array<double, 2> high{};
  /// Posterior draws of the error in (directions, coefficients, loadings), one a column; may be empty.
  Matrix draws;

  Index dims() const { return directions.cols(); }
  /// Multiplies the term's values.
  void scale(double factor);
  /// The term moved by `step` times one of its draws.
  Term perturbed(Index draw, double step) const;
};

/// A term on a block of rows, held on the stack.
struct TermBlock {
  static constexpr Index kRows = 64;
  std::array<double, kRows> value;
  std::array<double, kRows> keep;
  std::array<double, 2 * kRows> slope;

  void evaluate(const Term& term, const double* t, Index n, bool needs_slope);
};

/// Applies a term at projections t to the running sum f, rows by outputs.
void apply_term(const Term& term, const MatrixRef& t, Eigen::Ref<Matrix> f);

/// The same terms inside all of their bands, with later relaxations folded in, so that they only add.
std::vector<Term> flatten(std::vector<Term> terms);

}  // namespace ridgepursuit
