#include "model/imputer.hpp"

#include <array>

namespace ridgepursuit {
namespace {

/// Conjugate gradients are exact after as many steps as there are missing inputs, and need no factorisation.
constexpr int kGradientSteps = 64;
/// The share of the first squared residual at which more steps would only add rounding errors.
constexpr double kNegligibleResidual = 1e-28;

using ByMissing = std::array<double, Imputer::kMostMissing>;
using ByFactor = std::array<double, Imputer::kMostFactors>;

void add_factors(const Imputer& imputer, Index input, double z, ByFactor& sums) {
  for (Index k = 0; k < imputer.weights.size(); ++k) sums[k] += imputer.factors(k, input) * z;
}

/// One input's entry of factors' diag(weights) sums.
double low_rank_part(const Imputer& imputer, Index input, const ByFactor& sums) {
  double total = 0;
  for (Index k = 0; k < imputer.weights.size(); ++k)
    total += imputer.factors(k, input) * imputer.weights[k] * sums[k];
  return total;
}

double inner(const ByMissing& a, const ByMissing& b, Index size) {
  return std::inner_product(a.begin(), a.begin() + size, b.begin(), 0.0);
}

}  // namespace

void Imputer::estimate(const Scaling& scaling, VectorView<const Index> missing, OutputVector row) const {
  const Index size = missing.size;
  for (Index m = 0; m < size; ++m) row[missing[m]] = scaling.center[missing[m]];
  ByFactor sums{};
  for (Index j = 0; j < row.size; ++j) add_factors(*this, j, scaling.standardised(row[j], j), sums);
  // Solves precision(missing, missing) z = -precision(missing, rest) z(rest).
  ByMissing z{};
  ByMissing residual{};
  for (Index m = 0; m < size; ++m) residual[m] = -low_rank_part(*this, missing[m], sums);
  ByMissing direction = residual;
  ByMissing image{};
  const double first_squares = inner(residual, residual, size);
  double squares = first_squares;
  for (int step = 0; step < kGradientSteps && squares > kNegligibleResidual * first_squares; ++step) {
    sums.fill(0);
    for (Index m = 0; m < size; ++m) add_factors(*this, missing[m], direction[m], sums);
    for (Index m = 0; m < size; ++m)
      image[m] = diagonal[missing[m]] * direction[m] + low_rank_part(*this, missing[m], sums);
    const double length = squares / inner(direction, image, size);
    if (!(length > 0 && length < kInfinity)) break;
    for (Index m = 0; m < size; ++m) {
      z[m] += length * direction[m];
      residual[m] -= length * image[m];
    }
    const double next_squares = inner(residual, residual, size);
    for (Index m = 0; m < size; ++m) direction[m] = residual[m] + next_squares / squares * direction[m];
    squares = next_squares;
  }
  for (Index m = 0; m < size; ++m) {
    const Index j = missing[m];
    row[j] += scaling.centered(row[j] + scaling.scale[j] * z[m], j);
  }
}

Matrix Imputer::covariance_root(const std::vector<Index>& missing) const {
  Matrix precision(count(missing), count(missing));
  for (Index a = 0; a < count(missing); ++a) {
    ByFactor sums{};
    add_factors(*this, missing[a], 1, sums);
    for (Index b = 0; b < count(missing); ++b) precision(b, a) = low_rank_part(*this, missing[b], sums);
    precision(a, a) += diagonal[missing[a]];
  }
  const Cholesky factor(std::move(precision));
  return factor.ok() ? factor.inverse_factor() : Matrix::Identity(count(missing), count(missing));
}

bool Imputer::is_consistent(Index inputs) const {
  return diagonal.size() == inputs && factors.cols() == inputs && factors.rows() == weights.size() &&
         weights.size() <= kMostFactors && diagonal.allFinite() && factors.allFinite() && weights.allFinite();
}

}  // namespace ridgepursuit
