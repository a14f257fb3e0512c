#include "data/learn_imputer.hpp"

#include "base/eigenvectors.hpp"
#include "base/random.hpp"

namespace ridgepursuit {
namespace {

/// Smaller variances of a component are rounding errors.
constexpr double kLeastVariance = 1e-10;

/// Eigenvectors by ascending eigenvalue: all of a small matrix's, and the leading ones of a large one's.
Matrix principal_components(const Matrix& correlation) {
  constexpr Index kLeading = Imputer::kMostFactors / 4;
  constexpr int kPowerSteps = 3;
  if (correlation.rows() <= Imputer::kMostFactors) return eigenvectors(correlation);
  Matrix basis = Random(0).normal(correlation.rows(), kLeading);
  for (int step = 0; step < kPowerSteps; ++step)
    basis = orthonormal_basis(product(correlation, basis), kLeastVariance);
  return product(basis, eigenvectors(cross(basis, product(correlation, basis))));
}

/// The components [first, end) that are taken for noise, and their mean variance.
struct Bulk {
  Index first, end;
  double variance;
};

/// Peels off components that lie beyond Marchenko and Pastur's bounds for the sample variances of pure noise.
Bulk find_bulk(const Vector& variances, Index inputs, Index rows, Index most_factors) {
  Bulk bulk{0, variances.size(), 1};
  double total = real(inputs);
  for (Index rest = inputs; rest > 1 && inputs - rest < most_factors && bulk.first < bulk.end;) {
    const double spread = std::sqrt(real(rest) / real(rows));
    const bool knows_least = variances.size() == inputs && 2 * inputs < rows;
    if (variances[bulk.end - 1] > bulk.variance * square(1 + spread)) {
      total -= variances[--bulk.end];
    } else if (knows_least && variances[bulk.first] < bulk.variance * square(1 - spread)) {
      total -= variances[bulk.first++];
    } else {
      break;
    }
    bulk.variance = std::max(total / real(--rest), kLeastVariance);
  }
  return bulk;
}

}  // namespace

Imputer learn_imputer(Block rows) {
  const DataPolicy& policy = *rows.source->space().policy;
  const Matrix& covariance = geometry_of(rows).covariance();
  std::vector<Index> inputs;
  for (const Index j : geometry_of(rows).varying) {
    if (covariance(j, j) > kLeastVariance) inputs.push_back(j);
  }
  Imputer imputer{Vector::Constant(rows.inputs(), 1 / kLeastVariance), Matrix(0, rows.inputs()), {}};
  const Index d = count(inputs);
  if (d == 0) return imputer;
  Vector scale(d);
  for (Index a = 0; a < d; ++a) scale[a] = std::sqrt(covariance(inputs[a], inputs[a]));
  Matrix correlation(d, d);
  for (Index b = 0; b < d; ++b) {
    for (Index a = 0; a < d; ++a)
      correlation(a, b) = covariance(inputs[a], inputs[b]) / (scale[a] * scale[b]);
  }
  const Matrix components = principal_components(correlation);
  const Vector variances = cross(components, product(correlation, components)).diagonal();
  const Index n = moment_rows(rows).size;
  const Bulk bulk = find_bulk(variances, d, n, n / policy.rows_per_imputer_factor);

  imputer.weights.resize(variances.size() - (bulk.end - bulk.first));
  imputer.factors.setZero(imputer.weights.size(), rows.inputs());
  for (Index k = 0; k < imputer.weights.size(); ++k) {
    const Index component = k < bulk.first ? k : k - bulk.first + bulk.end;
    imputer.weights[k] = 1 / std::max(variances[component], kLeastVariance) - 1 / bulk.variance;
    for (Index a = 0; a < d; ++a) imputer.factors(k, inputs[a]) = components(a, component) / scale[a];
  }
  for (Index a = 0; a < d; ++a) imputer.diagonal[inputs[a]] = 1 / (bulk.variance * square(scale[a]));
  return imputer;
}

}  // namespace ridgepursuit
