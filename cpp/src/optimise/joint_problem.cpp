#include "optimise/joint_problem.hpp"

#include <utility>

#include "base/statistics.hpp"
#include "optimise/evidence.hpp"
#include "optimise/jacobian.hpp"
#include "optimise/posterior_draws.hpp"
#include "optimise/sampled_gram.hpp"

namespace ridgepursuit {
JointProblem::JointProblem(FitState state, Block rows, Matrix offset, const Runner& runner)
    : state_(std::move(state)),
      rows_(rows),
      offset_(std::move(offset)),

      runner_(&runner),
      layout_(state_),
      sums_(sum_rows(state_, rows, offset_, runner)),
      trial_(state_) {}

const Vector& JointProblem::direction_curvatures() {
  if (curvatures_.size() == 0)
    curvatures_ = rows_.weights().sum() *
                  mean_squared_slopes(state_, rows_.head(policy().small_sample_rows), offset_, *runner_);
  return curvatures_;
}

void JointProblem::form_gram(Layout layout) {
  layout_ = std::move(layout);
  gram_is_single_ =
      geometry_of(rows_).well_conditioned && state_.dispersion > policy().nearly_exact_dispersion;
  gram_ = sampled_gram(state_, layout_, rows_, offset_, gram_is_single_, *runner_);
}

void JointProblem::linearise() {
  const std::vector<Ridge>& ridges = state_.ridges;
  if (std::any_of(ridges.begin(), ridges.end(), std::mem_fn(&Ridge::is_wide))) {
    if (!wide_) wide_.emplace(state_, direction_curvatures(), *runner_);
    form_gram(Layout(state_, wide_->step_spaces(state_, trial_, sums_)));
  } else {
    form_gram(Layout(state_));
  }
  form_hessian();
}

void JointProblem::form_hessian() {
  hessian_ = gram_;
  hessian_.diagonal() *= 1 + (gram_is_single_ ? 2e-6 : 1e-13);
  descent_ = sums_.descent(layout_);
  hessian_.diagonal().segment(layout_.intercept, state_.intercept.size()).array() +=
      policy().intercept_precision * state_.dispersion;
  for (Index m = 0; m < count(layout_.ridges); ++m) add_prior(m);
  root_.resize(0, 0);
  shortened_.resize(0);
}

void JointProblem::add_prior(Index m) {
  const Ridge& ridge = state_.ridges[m];
  const Layout::Slots& slots = layout_.ridges[m];
  const double dispersion = state_.dispersion;
  const Matrix precision = dispersion * ridge.coefficient_precision();
  hessian_.block(slots.coefficients, slots.coefficients, precision.rows(), precision.rows()) += precision;
  descent_.segment(slots.coefficients, precision.rows()) -= product(precision, ridge.shape().coefficients());

  const StepSpace& space = layout_.spaces[m];
  const Index inputs = space.size();
  for (Index axis = 0; axis < ridge.term.dims(); ++axis) {
    const Index slot = slots.directions + axis * inputs;
    auto block = hessian_.block(slot, slot, inputs, inputs);
    block += space.diagonal_form(dispersion * ridge.precisions);
    const Vector prior_pull =
        dispersion * ridge.precisions.cwiseProduct(entries(ridge.term.directions.col(axis), ridge.support));
    const Vector data_pull = entries(sums_.by_direction.col(m * ridge.term.dims() + axis), ridge.support);
    const Vector descent = scattered(data_pull - prior_pull, ridge.support, rows_.inputs());
    descent_.segment(slot, inputs) = space.coordinates(descent);
    const double stiffness =
        1e3 * (gram_.block(slot, slot, inputs, inputs).trace() + dispersion * ridge.precisions.minCoeff());
    // A spline absorbs its direction's length, and a surface the angle between its two.
    for (Index held = 0; held < ridge.term.dims(); ++held) {
      stiffen(block, space.coordinates(ridge.spec->held_normal(ridge.term.directions.col(held), descent)),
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
        damping * (floor * own.diagonal().mean() + state_.dispersion);
  };
  for (Index m = 0; m < count(layout_.ridges); ++m) {
    const Ridge& ridge = state_.ridges[m];
    damp(layout_.ridges[m].directions, layout_.spaces[m].size() * ridge.term.dims(), 0);
    damp(layout_.ridges[m].coefficients, ridge.shape().coefficients().size(), policy().damping_floor);
    if (layout_.loadings > 0) damp(layout_.ridges[m].loadings, layout_.loadings, policy().damping_floor);
  }
  damp(layout_.intercept, state_.intercept.size(), 0);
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
  if (value < objective() || is_retry) return value;
  if (!(value < policy().suspect_rise * objective()) &&
      find_rare_rows(state_, trial_, layout_, rows_, offset_, *runner_)) {
    form_gram(layout_);
    form_hessian();
    return value;
  }
  // A step that overshoots is retried at the bottom of the parabola along it, which needs no factorisation.
  const double fall = step.dot(descent_);
  const double share = fall / (value - objective() + 2 * fall);
  if (share > policy().least_shortened_step) shortened_ = share * step;
  return value;
}

FitState JointProblem::moved(const Vector& step) const {
  FitState next = state_;
  next.intercept += step.segment(layout_.intercept, next.intercept.size());
  for (Index m = 0; m < count(next.ridges); ++m) {
    Ridge& ridge = next.ridges[m];
    const Layout::Slots& slots = layout_.ridges[m];
    Vector coefficients = ridge.shape().coefficients();
    coefficients += step.segment(slots.coefficients, coefficients.size());
    for (Index axis = 0; axis < ridge.term.dims(); ++axis) {
      auto direction = ridge.term.directions.col(axis);
      const StepSpace& space = layout_.spaces[m];
      space.move(direction, step.segment(slots.directions + axis * space.size(), space.size()));
      const double rescaling = ridge.spec->rescaling(direction);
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
  std::swap(state_, trial_);
  std::swap(sums_, trial_sums_);
}

const Matrix& JointProblem::posterior_root() {
  for (int retry = 0; root_.size() == 0 && retry < 4; ++retry) {
    const Cholesky factor(hessian_);
    runner_->poll();
    if (factor.ok()) {
      root_ = factor.inverse_factor(runner_) * std::sqrt(state_.dispersion);
    } else {
      hessian_.diagonal() *= 1 + std::pow(100.0, retry - 5);
    }
  }
  return root_;
}

Vector JointProblem::input_evidence(Index m) {
  const Ridge& ridge = state_.ridges[m];
  const Array variances = geometry_of(rows_).covariance().diagonal().array() + 1e-12;
  const Array curvature = variances * direction_curvatures()[m] + 1e-300;
  Vector evidence = Vector::Zero(variances.size());
  for (Index axis = 0; axis < ridge.term.dims(); ++axis) {
    const Array pull = curvature * ridge.term.directions.col(axis).array() +
                       sums_.by_direction.col(m * ridge.term.dims() + axis).array();
    evidence = evidence.cwiseMax((pull.square() / (state_.dispersion * curvature)).matrix());
  }
  return evidence;
}

void JointProblem::update_evidence(double other_freedom) {
  const Matrix& root = posterior_root();
  if (root.size() == 0) return;
  std::vector<RidgePosterior> posteriors;
  for (Index m = 0; m < count(layout_.ridges); ++m) {
    const Ridge& ridge = state_.ridges[m];
    const auto columns = [&](Index slot, Index size) {
      return root.block(slot, slot, layout_.size - slot, size);
    };
    const Index inputs = count(ridge.support);
    const Vector variances =
        layout_.spaces[m].is_span()
            ? Vector(state_.dispersion * wide_->variances(m).replicate(ridge.term.dims(), 1))
            : Vector(
                  columns(layout_.ridges[m].directions, inputs * ridge.term.dims()).colwise().squaredNorm());
    const auto curve = columns(layout_.ridges[m].coefficients, ridge.shape().coefficients().size());
    posteriors.push_back(
        {variances.reshaped(inputs, ridge.term.dims()).rowwise().sum(), cross(curve, curve)});
  }
  for (Index m = 0; m < count(posteriors); ++m) {
    if (state_.ridges[m].false_share == 0) continue;
    if (!sums_.has_all_inputs) sums_ = sum_rows(state_, rows_, offset_, *runner_, true);
    state_.ridges[m].input_evidence = input_evidence(m);
  }
  wide_.reset();
  curvatures_.resize(0);
  update_priors(state_, posteriors, gram_(layout_.intercept, layout_.intercept) / state_.dispersion,
                *runner_);
  for (Ridge& ridge : state_.ridges)
    ridge.direction_freedom += real(std::max<Index>(layout_.loadings - 1, 0));

  const double used =
      (state_.freedom() + other_freedom) / (effective_count(rows_.weights()) * real(rows_.outputs()));
  state_.dispersion = state_.objective.dispersion(sums_.noise, used);
}

void JointProblem::draw_posterior(Random& random) {
  form_gram(Layout(state_));
  form_hessian();
  const Matrix& root = posterior_root();
  if (root.size() > 0) store_draws(state_, layout_, root, rows_.head(policy().small_sample_rows), random);
}

}  // namespace ridgepursuit
