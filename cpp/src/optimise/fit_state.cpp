#include "optimise/fit_state.hpp"

namespace ridgepursuit {

Matrix Ridge::coefficient_precision() const {
  Matrix precision = strengths[0] * penalties->front();
  for (Index k = 1; k < strengths.size(); ++k) precision += strengths[k] * (*penalties)[k];
  if (variance_form)
    precision += (variance_strength + spec->policy().least_variance_strength) * *variance_form;
  return precision;
}

Array Ridge::squared_weights() const { return term.directions.rowwise().squaredNorm(); }

std::shared_ptr<const std::vector<Matrix>> atom_penalties() {
  return std::make_shared<const std::vector<Matrix>>(
      std::vector<Matrix>{Vector::Unit(2, 0).asDiagonal(), Vector::Unit(2, 1).asDiagonal()});
}

std::vector<Term> FitState::terms() const {
  std::vector<Term> all;
  all.reserve(ridges.size());
  for (const Ridge& ridge : ridges) all.push_back(ridge.term);
  return all;
}

double FitState::freedom() const {
  double total = real(intercept.size());
  for (const Ridge& ridge : ridges) total += ridge.direction_freedom + ridge.curve_freedom;
  return total;
}

double FitState::penalty() const {
  double total = 0;
  for (const Ridge& ridge : ridges) {
    const Vector& c = ridge.shape().coefficients();
    total += std::max(c.dot(product(ridge.coefficient_precision(), c).col(0)), 0.0);
    total += ridge.precisions.dot(entries(ridge.squared_weights(), ridge.support));
  }
  return dispersion * total;
}

Matrix link_values(const FitState& state, Block rows, const Runner& runner) {
  return sum_terms(state.terms(), rows, runner).rowwise() + state.intercept.transpose();
}

}  // namespace ridgepursuit
