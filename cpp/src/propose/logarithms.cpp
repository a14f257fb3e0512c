#include "propose/logarithms.hpp"

namespace ridgepursuit {
namespace {

/// Each input's squared z-score in a ridge regression on all of them; the largest over the outputs.
Vector linear_evidence(Block rows, const Objective& objective, const Runner& runner) {
  Objective adapted = objective;
  const Matrix eta = adapted.constant(rows.y(), rows.weights()).transpose().replicate(rows.size, 1);
  adapted.adapt(rows.y(), eta, rows.weights());
  const Matrix pulls = adapted.pull(rows.y(), eta);
  const LinearFit& linear = geometry_of(rows).linear;
  Matrix penalised = linear.covariance;
  penalised.diagonal().array() += linear.penalty;
  const Cholesky factor(std::move(penalised));
  Vector evidence = Vector::Zero(rows.inputs());
  if (!factor.ok()) return evidence;
  const Matrix root = factor.inverse_factor(&runner);
  for (Index k = 0; k < pulls.cols(); ++k) {
    const Vector centered = pulls.col(k).array() - rows.mean(pulls.col(k));
    const Vector moments =
        rows.accumulate(Vector(centered.cwiseProduct(rows.weights()))) / rows.weights().sum();
    const Vector coefficients = factor.solve(moments);
    const double error = std::max(rows.mean(centered.cwiseAbs2()) - coefficients.dot(moments), 1e-14);
    for (Index j = 0; j < evidence.size(); ++j) {
      evidence[j] = std::max(evidence[j],
                             real(rows.size) * square(coefficients[j]) / (error * root.col(j).squaredNorm()));
    }
  }
  return evidence;
}

}  // namespace

std::vector<bool> needless_inputs(const Schema& schema, Block rows, const Objective& objective,
                                  const SearchPolicy& policy, const Runner& runner) {
  const Vector evidence = linear_evidence(rows, objective, runner);
  std::vector<bool> is_needless(schema.inputs.size(), false);
  for (Index j = 1; j < count(schema.inputs); ++j) {
    if (schema.inputs[j].kind != InputKind::logarithm) continue;
    if (evidence[j] < policy.logarithm_evidence) {
      is_needless[j] = true;
    } else if (evidence[j - 1] < policy.logarithm_evidence) {
      is_needless[j - 1] = true;
    }
  }
  return is_needless;
}

}  // namespace ridgepursuit
