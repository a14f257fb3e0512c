#include "solvers/joint_problem.hpp"

#include <utility>

#include "solvers/evidence.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kDraws = 40;

/// Makes steps along `normal` costly.
void stiffen(Eigen::Ref<Matrix> block, const Vector& normal, double stiffness) {
  block.noalias() += stiffness * normal * normal.transpose();
}

}  // namespace

JointProblem::JointProblem(Expansion expansion, Rows rows, Matrix offset, const Dictionary& dictionary,
                           const Runner& runner)
    : expansion_(std::move(expansion)),
      rows_(rows),
      offset_(std::move(offset)),
      dictionary_(&dictionary),
      runner_(&runner),
      layout_(expansion_),
      sums_(sum_rows(expansion_, rows, offset_, runner)),
      gram_rows_(expansion_.gram_oversampling * std::max<Index>({4096, 8 * layout_.size, rows.size / 16})),
      trial_(expansion_) {}

void JointProblem::linearise() {
  // The gradient is exact, so an approximate Hessian costs a little speed and no accuracy.
  const Rows rows = rows_.head(gram_rows_);
  gram_is_single_ = dictionary_->geometry().well_conditioned && expansion_.dispersion > 1e-3;
  gram_ = sum_gram(expansion_, rows, offset_, gram_is_single_, *runner_);
  if (rows.size < rows_.size) gram_ *= rows_.weights().sum() / rows.weights().sum();
  hessian_ = gram_;
  hessian_.diagonal() *= 1 + (gram_is_single_ ? 2e-6 : 1e-13);
  descent_ = sums_.descent;
  hessian_.diagonal().segment(layout_.intercept, expansion_.intercept.size()).array() +=
      1e-3 * expansion_.dispersion;
  for (Index m = 0; m < count(layout_.ridges); ++m) add_prior(m);
  root_.resize(0, 0);
  shortened_.resize(0);
}

void JointProblem::add_prior(Index m) {
  const Ridge& ridge = expansion_.ridges[m];
  const Layout::Slots& slots = layout_.ridges[m];
  const double dispersion = expansion_.dispersion;
  const Matrix precision = dispersion * ridge.coefficient_precision();
  hessian_.block(slots.coefficients, slots.coefficients, precision.rows(), precision.rows()) += precision;
  descent_.segment(slots.coefficients, precision.rows()) -= product(precision, ridge.shape().coefficients());

  const Index inputs = count(ridge.support);
  for (Index axis = 0; axis < ridge.term.dims(); ++axis) {
    const Index slot = slots.directions + axis * inputs;
    auto block = hessian_.block(slot, slot, inputs, inputs);
    block.diagonal() += dispersion * ridge.precisions;
    descent_.segment(slot, inputs) -=
        dispersion * ridge.precisions.cwiseProduct(ridge.term.directions(ridge.support, axis));
    Vector descent = Vector::Zero(ridge.term.directions.rows());
    descent(ridge.support) = descent_.segment(slot, inputs);
    const double stiffness =
        1e3 * (gram_.block(slot, slot, inputs, inputs).trace() + dispersion * ridge.precisions.minCoeff());
    // A spline absorbs its direction's length, and a surface the angle between its two.
    for (Index held = 0; held < ridge.term.dims(); ++held) {
      stiffen(block, dictionary_->held_normal(ridge.term.directions.col(held), descent)(ridge.support),
              stiffness);
    }
  }
  if (layout_.loadings > 0) {
    auto block = hessian_.block(slots.loadings, slots.loadings, layout_.loadings, layout_.loadings);
    block.diagonal().array() += dispersion * real(layout_.loadings);
    stiffen(block, ridge.term.loadings, 1e3 * block.trace());
  }
}

Vector JointProblem::damped_step(double damping) const {
  // Each block is damped by its own curvature, which respects correlated inputs.
  Matrix damped = hessian_;
  const auto damp = [&](Index slot, Index size, double floor) {
    const auto own = gram_.block(slot, slot, size, size);
    damped.block(slot, slot, size, size) += damping * own;
    damped.diagonal().segment(slot, size).array() +=
        damping * (floor * own.diagonal().mean() + expansion_.dispersion);
  };
  for (Index m = 0; m < count(layout_.ridges); ++m) {
    const Ridge& ridge = expansion_.ridges[m];
    damp(layout_.ridges[m].directions, count(ridge.support) * ridge.term.dims(), 0);
    damp(layout_.ridges[m].coefficients, ridge.shape().coefficients().size(), 0.1);
    if (layout_.loadings > 0) damp(layout_.ridges[m].loadings, layout_.loadings, 0.1);
  }
  damp(layout_.intercept, expansion_.intercept.size(), 0);
  const Cholesky factor(std::move(damped));
  return factor.ok() ? factor.solve(descent_) : Vector::Constant(layout_.size, kNaN);
}

double JointProblem::attempt(double damping) {
  const bool is_retry = shortened_.size() > 0;
  const Vector step = is_retry ? std::exchange(shortened_, {}) : damped_step(damping);
  if (!step.allFinite()) return kInfinity;
  trial_ = moved(step);
  trial_sums_ = sum_rows(trial_, rows_, offset_, *runner_);
  const double value = trial_sums_.deviance + trial_.penalty();
  if (!(value < 1.5 * objective()) && gram_rows_ < rows_.size) {
    // So bad a step means that the subsample lacks rare rows that matter.
    expansion_.gram_oversampling *= 4;
    gram_rows_ *= 4;
    linearise();
    return attempt(damping);
  }
  if (!is_retry && value > objective()) {
    // A step that overshoots is retried at the bottom of the parabola along it, which needs no factorisation.
    const double fall = step.dot(descent_);
    const double share = fall / (value - objective() + 2 * fall);
    if (share > 0.08) shortened_ = share * step;
  }
  return value;
}

Expansion JointProblem::moved(const Vector& step) const {
  Expansion next = expansion_;
  next.intercept += step.segment(layout_.intercept, next.intercept.size());
  for (Index m = 0; m < count(next.ridges); ++m) {
    Ridge& ridge = next.ridges[m];
    const Layout::Slots& slots = layout_.ridges[m];
    Vector coefficients = ridge.shape().coefficients();
    coefficients += step.segment(slots.coefficients, coefficients.size());
    for (Index axis = 0; axis < ridge.term.dims(); ++axis) {
      auto direction = ridge.term.directions.col(axis);
      direction(ridge.support) +=
          step.segment(slots.directions + axis * count(ridge.support), count(ridge.support));
      const double rescaling = dictionary_->rescaling(direction);
      direction *= rescaling;
      if (ridge.shape().is_atom()) coefficients[1] *= rescaling;
    }
    ridge.shape().set_coefficients(std::move(coefficients));
    if (layout_.loadings > 0)
      ridge.term.loadings =
          (ridge.term.loadings + step.segment(slots.loadings, layout_.loadings)).normalized();
  }
  return next;
}

void JointProblem::accept() {
  std::swap(expansion_, trial_);
  std::swap(sums_, trial_sums_);
}

const Matrix& JointProblem::posterior_root() {
  for (int retry = 0; root_.size() == 0 && retry < 4; ++retry) {
    const Cholesky factor(hessian_);
    runner_->poll();
    if (factor.ok()) {
      root_ = factor.inverse_factor() * std::sqrt(expansion_.dispersion);
    } else {
      hessian_.diagonal() *= 1 + std::pow(100.0, retry - 5);
    }
  }
  return root_;
}

Vector JointProblem::input_evidence(Index m) const {
  const Ridge& ridge = expansion_.ridges[m];
  const Array variances = dictionary_->geometry().covariance().diagonal().array() + 1e-12;
  const Index inputs = count(ridge.support);
  Vector evidence = Vector::Zero(variances.size());
  for (Index axis = 0; axis < ridge.term.dims(); ++axis) {
    // An unused input's curvature is taken to be that of the used ones, for its variance.
    const Vector known = gram_.diagonal().segment(layout_.ridges[m].directions + axis * inputs, inputs);
    const Array curvature = variances * (known.sum() / variances(ridge.support).sum()) + 1e-300;
    const Array pull = curvature * ridge.term.directions.col(axis).array() +
                       sums_.by_direction.col(m * ridge.term.dims() + axis).array();
    evidence = evidence.cwiseMax((pull.square() / (expansion_.dispersion * curvature)).matrix());
  }
  return evidence;
}

void JointProblem::update_evidence(double other_freedom) {
  const Matrix& root = posterior_root();
  if (root.size() == 0) return;
  std::vector<RidgePosterior> posteriors;
  for (Index m = 0; m < count(layout_.ridges); ++m) {
    const Ridge& ridge = expansion_.ridges[m];
    const auto columns = [&](Index slot, Index size) {
      return root.block(slot, slot, layout_.size - slot, size);
    };
    const Index inputs = count(ridge.support);
    const Vector variances =
        columns(layout_.ridges[m].directions, inputs * ridge.term.dims()).colwise().squaredNorm();
    const auto curve = columns(layout_.ridges[m].coefficients, ridge.shape().coefficients().size());
    posteriors.push_back(
        {variances.reshaped(inputs, ridge.term.dims()).rowwise().sum(), cross(curve, curve)});
  }
  for (Index m = 0; m < count(posteriors); ++m) expansion_.ridges[m].input_evidence = input_evidence(m);
  update_priors(expansion_, posteriors, dictionary_->geometry(),
                gram_(layout_.intercept, layout_.intercept) / expansion_.dispersion);
  for (Ridge& ridge : expansion_.ridges)
    ridge.direction_freedom += real(std::max<Index>(layout_.loadings - 1, 0));
  if (expansion_.loss.kind() == LossKind::log_loss) return;
  const double used = (expansion_.freedom() + other_freedom) / real(rows_.y().size());
  expansion_.dispersion = std::max(sums_.score_squares / sums_.curvature / std::max(1 - used, 0.1), 1e-28);
}

void JointProblem::draw_posterior(Random& random) {
  const Matrix& root = posterior_root();
  if (root.size() == 0) return;
  const Matrix draws = cross(root, random.normal(layout_.size, kDraws));
  const Rows rows = rows_.head(2048);
  expansion_.intercept_draws = draws.middleRows(layout_.intercept, expansion_.intercept.size());
  for (Index m = 0; m < count(layout_.ridges); ++m) {
    Ridge& ridge = expansion_.ridges[m];
    Term& term = ridge.term;
    const Layout::Slots& slots = layout_.ridges[m];
    const Index size = ridge.shape().coefficients().size();
    term.draws.setZero(term.directions.size() + size + term.loadings.size(), kDraws);
    for (Index axis = 0, slot = slots.directions; axis < term.dims(); ++axis) {
      for (const Index j : ridge.support)
        term.draws.row(axis * term.directions.rows() + j) = draws.row(slot++);
    }
    term.draws.bottomRows(layout_.loadings) = draws.middleRows(slots.loadings, layout_.loadings);
    auto curve = term.draws.middleRows(term.directions.size(), size);
    curve = draws.middleRows(slots.coefficients, size);
    if (ridge.shape().is_atom()) continue;
    // Curves are reported centred, so the error in a curve's mean belongs to the intercept.
    const Matrix t = product(rows.z(), term.directions);
    const Vector weights = rows.weights() / rows.weights().sum();
    Vector mean_basis = Vector::Zero(size);
    ridge.shape().for_each_run(t.data(), rows.size, [&](Index i, Index, Index at, const Eigen::Vector4d& b) {
      mean_basis.segment<4>(at) += weights[i] * b;
    });
    const Eigen::RowVectorXd shift = cross(mean_basis, curve);
    curve.rowwise() -= shift;
    expansion_.intercept_draws += product(term.loadings, shift);
  }
}

}  // namespace ridgepursuit
