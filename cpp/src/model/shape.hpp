#pragma once

#include <array>
#include <memory>

#include "model/mother.hpp"
#include "model/spline_basis.hpp"

namespace ridgepursuit {

using BasisPointer = std::shared_ptr<const SplineBasis>;

/// The function g of a ridge: a spline curve, a tensor-spline surface, or an atom c psi(t - b).
/// A surface's arrays of projections and slopes hold the second axis `n` entries after the first.
class Shape {
 public:
  /// The zero function.
  Shape() : Shape(Mother{}, 0, 0) {}
  /// A curve, or with two bases a surface whose first axis varies fastest.
  Shape(std::vector<BasisPointer> bases, Vector coefficients);
  Shape(Mother mother, double amplitude, double shift);

  bool is_atom() const { return bases_.empty(); }
  Index dims() const { return std::max<Index>(1, count(bases_)); }
  const std::vector<BasisPointer>& bases() const { return bases_; }
  Mother mother() const { return mother_; }
  /// Spline coefficients, or an atom's (c, b).
  const Vector& coefficients() const { return coefficients_; }
  void set_coefficients(Vector coefficients);
  void scale(double factor);

  /// A spline is level where a projection is outside these limits.
  std::array<double, 2> low{-kInfinity, -kInfinity};
  std::array<double, 2> high{kInfinity, kInfinity};

  /// Does not allocate. Unless it is needed, `slope` is scratch space.
  void evaluate(const double* t, Index n, double* value, double* slope, bool needs_slope = true) const;
  Vector values(const MatrixRef& t) const;

  /// A spline's derivative by its coefficients is non-zero in this many runs of four per row.
  Index runs() const { return is_atom() ? 0 : (dims() == 1 ? 1 : 4); }
  /// Calls visit(row, run, first coefficient, four values) for each of them.
  template <class Visit>
  void for_each_run(const double* t, Index n, const Visit& visit) const {
    const SplineBasis& basis = *bases_[0];
    const Eigen::ArrayXd along = Eigen::Map<const Array>(t, n).max(low[0]).min(high[0]);
    if (bases_.size() == 1) {
      return basis.locate(along.data(), n,
                          [pieces = basis.pieces().data(), at = along.data(), visit](Index i, Index p) {
                            visit(i, 0, pieces[p].first, pieces[p].values(at[i]));
                          });
    }
    for (Index i = 0; i < n; ++i) {
      const double v = std::min(high[1], std::max(low[1], t[n + i]));
      const SplineBasis::Piece& piece = basis.piece_at(along[i]);
      const SplineBasis::Piece& across = bases_[1]->piece_at(v);
      const Eigen::Vector4d values = piece.values(along[i]);
      const Eigen::Vector4d factors = across.values(v);
      for (Index run = 0; run < 4; ++run) {
        visit(i, run, piece.first + (across.first + run) * basis.size(),
              Eigen::Vector4d(factors[run] * values));
      }
    }
  }

  /// Adds each row's runs, times its factor, to sums[4 * first coefficient], ...
  void add_runs(const double* t, const double* factors, Index n, double* sums) const;

 private:
  void evaluate_curve(const double* t, Index n, double* value, double* slope) const;
  void evaluate_surface(const double* t, Index n, double* value, double* slope) const;

  std::vector<BasisPointer> bases_;
  Mother mother_;
  Vector coefficients_;
  /// A curve's polynomial on each piece: its origin, then four coefficients.
  Eigen::Matrix<double, 5, Eigen::Dynamic> polynomials_;
};

}  // namespace ridgepursuit
