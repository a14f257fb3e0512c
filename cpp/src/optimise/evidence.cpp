#include "optimise/evidence.hpp"

namespace ridgepursuit {
namespace {

double within_factor(double value, double previous, double factor) {
  return std::isnan(value) ? previous : std::clamp(value, previous / factor, previous * factor);
}

/// Variances form a hierarchy: a term's weight on an input leans on that input's over all terms,
/// and that on all inputs'. So sparse directions stay sparse, and a few rows cannot set a variance.
void update_input_priors(FitState& state, const std::vector<RidgePosterior>& posteriors,
                         const Geometry& geometry) {
  // An input that rests on a few rows must not earn a wide prior by fitting an outlier among them.
  const Array caution = 1 + (20 / geometry.effective_rows).square();
  const Array input_pooling = (0.5 + 5 * geometry.inputs_per_row) * caution;
  const Index d = state.ridges[0].term.directions.rows();
  Array squares = Array::Zero(d);
  Array determined = Array::Zero(d);
  std::vector<Array> own(state.ridges.size());
  for (Index m = 0; m < count(own); ++m) {
    Ridge& ridge = state.ridges[m];
    const double dims = real(ridge.term.dims());
    own[m] = (dims - ridge.precisions.array() * posteriors[m].input_variances.array()).max(0.0);
    squares += ridge.term.directions.rowwise().squaredNorm().array();
    determined(ridge.support) += own[m];
    ridge.direction_freedom = std::max(own[m].sum() - (ridge.shape().is_atom() ? 0 : dims), 0.0);
  }
  const double overall = squares.sum() / std::max(determined.sum(), 0.1);
  const Array by_input = (squares + input_pooling * overall) / (determined + input_pooling);
  for (Index m = 0; m < count(own); ++m) {
    Ridge& ridge = state.ridges[m];
    const Array size = ridge.term.directions(ridge.support, Eigen::all).rowwise().squaredNorm();
    Array pooled = by_input(ridge.support);
    pooled *= (size / pooled).sum() / std::max(own[m].sum(), 0.1);
    const Array term_pooling = caution(ridge.support);
    ridge.precisions = ((own[m] + term_pooling) / (size + term_pooling * pooled)).max(1e-6).min(1e10);
  }
}

/// Atoms have one coefficient each, so they share its prior.
void update_amplitude_prior(FitState& state, const std::vector<RidgePosterior>& posteriors) {
  double determined = 0;
  double squares = 0;
  for (Index m = 0; m < count(posteriors); ++m) {
    Ridge& ridge = state.ridges[m];
    const Array shares = 1 - ridge.strengths.array() * posteriors[m].coefficients.diagonal().array();
    ridge.curve_freedom = shares.max(0.0).sum();
    determined += std::max(shares[0], 0.01);
    squares += square(ridge.shape().coefficients()[0]);
  }
  for (Ridge& ridge : state.ridges) ridge.strengths[0] = determined / std::max(squares, 1e-30);
}

}  // namespace

void update_curve_prior(Ridge& ridge, const Matrix& covariance, double information) {
  const Vector& c = ridge.shape().coefficients();
  const Matrix precision = ridge.coefficient_precision();
  ridge.curve_freedom = std::max(real(c.size()) - precision.cwiseProduct(covariance).sum(), 0.0);
  const Cholesky factor(precision);
  if (!factor.ok()) return;
  const Matrix root = factor.inverse_factor();
  const Matrix learnt = cross(root, root) - covariance;
  for (Index k = 0; k < ridge.strengths.size(); ++k) {
    // Fellner and Schall: strength <- strength tr((prior - posterior covariance) S) / c'Sc.
    const Matrix& penalty = (*ridge.penalties)[k];
    double& strength = ridge.strengths[k];
    const double freedom = std::max(strength * learnt.cwiseProduct(penalty).sum(), 1e-6);
    const double size = std::max(c.dot(product(penalty, c).col(0)), 1e-300);
    strength = std::min(within_factor(freedom / size, strength, 10), 30 * information);
    if (k > 0) strength = std::min(strength, 1e12 * ridge.strengths[0] / penalty.trace());
  }
}

void update_priors(FitState& state, const std::vector<RidgePosterior>& posteriors,
                   const Geometry& geometry, double information, const Runner& runner) {
  if (state.ridges.empty()) return;
  double work = 0;
  for (const RidgePosterior& posterior : posteriors) work += 30 * real(posterior.coefficients.size());
  runner.for_each(count(posteriors), work, [&](Index m) {
    Ridge& ridge = state.ridges[m];
    // The Wald statistic of "this term is zero", which lets the other terms make up for it.
    const Index size = ridge.shape().is_atom() ? 1 : ridge.shape().coefficients().size();
    const Vector c = ridge.shape().coefficients().head(size);
    const Cholesky factor(posteriors[m].coefficients.topLeftCorner(size, size));
    ridge.removal_cost = factor.ok() ? state.dispersion * c.dot(factor.solve(c)) : kInfinity;
    if (!ridge.shape().is_atom()) update_curve_prior(ridge, posteriors[m].coefficients, information);
  });
  update_input_priors(state, posteriors, geometry);
  if (state.ridges[0].shape().is_atom()) update_amplitude_prior(state, posteriors);
}

}  // namespace ridgepursuit
