#include "data/geometry.hpp"

namespace ridgepursuit {

Geometry::Geometry(const MatrixRef& z, const MatrixRef& y, const VectorRef& weights, const Runner& runner) {
  const Index d = z.cols();
  const Index n = std::min(z.rows(), std::max<Index>(16384, 40 * d));
  linear = LinearFit(z.topRows(n), y.topRows(n), weights.head(n), runner);
  regularised = covariance();
  effective_rows.resize(d);
  for (Index j = 0; j < d; ++j) {
    const bool is_varying = (z.col(j).array() != 0).any();
    if (is_varying) varying.push_back(j);
    const auto squares = z.col(j).head(n).array().square();
    effective_rows[j] =
        std::max(square(squares.sum()) / (squares.square().sum() + 1e-300), 1.0) * real(z.rows()) / real(n);
    // Rare dummies are scaled to less than unit variance, and sphering must not undo that.
    regularised(j, j) +=
        std::clamp(linear.penalty, 1e-9, real(d) / real(n)) +
        (covariance()(j, j) < 0.9 ? std::min(0.9, 80 / real(z.rows()) + (covariance()(j, j) > 0 ? 0 : 1))
                                  : 0);
  }
  inputs_per_row = real(count(varying)) / real(z.rows());
  const Cholesky factor(regularised);
  whitener = factor.inverse_factor(&runner).transpose();
  for (Index j = 0; j < d; ++j) {
    if (!std::binary_search(varying.begin(), varying.end(), j)) whitener.row(j).setZero();
  }
  well_conditioned = factor.pivots().minCoeff() > 5e-5;
}

double Geometry::deviation(const VectorRef& direction) const {
  // The small term gives a length to directions that collinear inputs cancel.
  const double variance = direction.dot(product(covariance(), direction).col(0));
  return std::sqrt(std::max(variance, 1e-13 * direction.squaredNorm()));
}

}  // namespace ridgepursuit
