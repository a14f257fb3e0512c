#include "data/geometry.hpp"

namespace ridgepursuit {

Geometry::Geometry(const MatrixRef& z, const MatrixRef& y, const VectorRef& weights, const Runner& runner) {
  const Index d = z.cols();
  const Index n = std::min(z.rows(), std::max<Index>(16384, 40 * d));
  linear = LinearFit(z.topRows(n), y.topRows(n), weights.head(n), runner);
  regularised = covariance();
  for (Index j = 0; j < d; ++j) {
    const bool is_varying = (z.col(j).array() != 0).any();
    if (is_varying) varying.push_back(j);
    // Rare dummies are scaled to less than unit variance, and sphering must not undo that.
    regularised(j, j) += std::clamp(linear.penalty, 1e-9, real(d) / real(n)) + std::max(0.9 - covariance()(j, j), 0.0);
  }
  const Cholesky factor(regularised);
  whitener = factor.inverse_factor().transpose();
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
