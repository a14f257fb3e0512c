#include "optimise/evidence.hpp"

namespace ridgepursuit {
namespace {

double within_factor(double value, double previous, double factor) {
  return std::isnan(value) ? previous : std::clamp(value, previous / factor, previous * factor);
}

/// Variances form a hierarchy: a term's weights on a group of inputs lean on that group's over all terms,
/// and those on all inputs'. So sparse directions stay sparse, and a few rows cannot set a variance.
void update_input_priors(FitState& state, const std::vector<RidgePosterior>& posteriors) {
  const SolverPolicy& policy = *state.policy;
  const Geometry& geometry = state.ridges[0].spec->geometry();
  const Array caution = 1 + (real(policy.least_units) / geometry.pooled(geometry.effective_rows)).square();
  const Index d = caution.size();
  Array squares = Array::Zero(d);
  Array determined = Array::Zero(d);
  std::vector<Array> own(state.ridges.size());
  for (Index m = 0; m < count(own); ++m) {
    Ridge& ridge = state.ridges[m];
    const double dims = real(ridge.term.dims());
    own[m] = (dims - ridge.precisions.array() * posteriors[m].input_variances.array()).max(0.0);
    squares += ridge.squared_weights();
    determined += scattered(own[m], ridge.support, d).array();
    ridge.direction_freedom = std::max(own[m].sum() - (ridge.shape().is_atom() ? 0 : dims), 0.0);
  }
  const Array pooling =
      (policy.input_pooling + policy.pooling_per_input_a_row * geometry.inputs_per_row) * caution;
  const double overall = squares.sum() / std::max(determined.sum(), policy.least_determined);
  const Array by_input =
      (geometry.pooled(squares) + pooling * overall) / (geometry.pooled(determined) + pooling);
  for (Index m = 0; m < count(own); ++m) {
    Ridge& ridge = state.ridges[m];
    const auto on_support = [&](const Array& all) -> Array { return entries(all, ridge.support); };
    Array expected = on_support(by_input);
    expected *= (on_support(ridge.squared_weights()) / expected).sum() /
                std::max(own[m].sum(), policy.least_determined);
    const Array group_determined = on_support(geometry.pooled(scattered(own[m], ridge.support, d)));
    const Array group_squares = on_support(geometry.pooled(ridge.squared_weights()));

    ridge.precisions =
        ((group_determined + on_support(caution)) / (group_squares + on_support(caution) * expected))
            .max(1e-6)
            .min(1e10);
  }
}

/// Atoms have one coefficient each, so they share its prior.
void update_amplitude_prior(FitState& state, const std::vector<RidgePosterior>& posteriors) {
  double determined = 0;
  double squares = 0;
  for (Index m = 0; m < count(posteriors); ++m) {
    Ridge& ridge = state.ridges[m];
    if (!ridge.shape().is_atom()) continue;
    const auto share = [&](Index k) { return 1 - ridge.strengths[k] * posteriors[m].coefficients(k, k); };
    ridge.curve_freedom = std::max(share(0), 0.0) + std::max(share(1), 0.0);
    determined += std::max(share(0), state.policy->least_determined);
    squares += square(ridge.shape().coefficients()[0]);
  }
  for (Ridge& ridge : state.ridges) {
    if (ridge.shape().is_atom()) ridge.strengths[0] = determined / std::max(squares, 1e-30);
  }
}

}  // namespace

void update_curve_prior(Ridge& ridge, const Matrix& covariance, double information) {
  const SolverPolicy& policy = ridge.spec->policy();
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
    strength = std::min(within_factor(freedom / size, strength, policy.most_strength_change),
                        policy.most_strength * information);

    if (k > 0) strength = std::min(strength, 1e12 * ridge.strengths[0] / penalty.trace());
  }
}

void update_priors(FitState& state, const std::vector<RidgePosterior>& posteriors, double information,
                   const Runner& runner) {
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
  update_input_priors(state, posteriors);
  update_amplitude_prior(state, posteriors);
}

}  // namespace ridgepursuit
