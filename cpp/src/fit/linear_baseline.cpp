#include "fit/linear_baseline.hpp"

#include "base/random.hpp"
#include "optimise/joint_problem.hpp"
#include "optimise/spline_fit.hpp"

namespace ridgepursuit {
namespace {

/// The function slope * t of the family, to within a constant, for a direction of unit deviation.
Ridge straight_ridge(const Vector& direction, double slope, Block rows, const Task& task,
                     const Runner& runner) {
  const TermSpec& spec = *task.spec;
  Ridge ridge;
  ridge.spec = task.spec;
  ridge.support = spec.inputs();
  ridge.term.directions = direction;
  if (!spec.has_atoms()) {
    ridge.shape() =
        spec.blank_spline(rows.project(direction), direction, task.policy->line_intervals, runner);
    ridge.shape().set_coefficients(slope * ridge.shape().bases()[0]->greville());
    ridge.penalties = std::make_shared<const std::vector<Matrix>>(spline_penalties(ridge.shape().bases()));
    return ridge;
  }

  const double length = task.policy->line_atom_length;
  const Vector t = Vector::LinSpaced(401, -2, 2);
  Matrix psi(t.size(), 2);
  spec.mother().evaluate(t.data(), 0, t.size(), &psi(0, 0), &psi(0, 1));
  Index steepest = 0;
  psi.col(1).cwiseAbs().maxCoeff(&steepest);
  ridge.term.directions *= length;
  ridge.shape() = Shape(spec.mother(), slope / (length * psi(steepest, 1)), -t[steepest]);
  ridge.penalties = atom_penalties();
  return ridge;
}

bool may_fall_back(const Task& task) {
  const Options& options = *task.options;
  return task.stop_rule().is_automatic() && task.stop_rule().most_terms() > 0 &&
         task.objective.is_least_squares() && task.fold.train.outputs() == 1 && !task.spec->is_sparse() &&
         options.projection_dim == 1 && options.ridgelet.dilations.empty() &&
         !(options.local && options.local->init);
}

}  // namespace

Baselines baseline_losses(const Task& task, const Runner& runner) {
  if (task.fold.held.size == 0) return {};
  const Policy& policy = *task.policy;
  const Block rows = task.fold.train.head(
      std::max(policy.baseline_rows, policy.baseline_rows_per_input * task.fold.train.inputs()));
  const Block held = task.fold.held.head(policy.scoring_rows);
  const LinearFit linear(rows, runner);
  const Index d = rows.inputs();
  Objective loss = task.objective;
  const Vector constant = loss.constant(rows.y(), rows.weights());
  const auto link = [&](Block on, const Matrix& beta) -> Matrix {
    return on.project(beta.topRows(d)).rowwise() + (beta.row(d) + constant.transpose());
  };
  // Other losses take gradient steps, preconditioned by the inputs' covariance.
  const double penalty = std::max(linear.penalty, 1e-10);
  const Cholesky factor(linear.covariance + penalty * Matrix::Identity(d, d));
  const Vector weights = rows.weights() / rows.weights().sum();
  Matrix beta = Matrix::Zero(d + 1, constant.size());
  Matrix eta = link(rows, beta);
  const double constant_loss = held.mean(loss.metric(held.y(), link(held, beta)));
  if (loss.is_least_squares()) {
    beta.topRows(d) = linear.coefficients;
    beta.row(d) = -cross(linear.z_mean, linear.coefficients);
    return {held.mean(loss.metric(held.y(), link(held, beta))), constant_loss};
  }
  double length = 1;
  for (int round = 0; round < policy.baseline_steps && factor.ok(); ++round) {
    runner.poll();
    if (round % policy.baseline_steps_per_adaptation == 0) loss.adapt(rows.y(), eta, rows.weights());
    const Matrix pull = weights.asDiagonal() * loss.pull(rows.y(), eta) /
                        rows.mean(loss.curvature(rows.y(), eta).rowwise().mean());
    Matrix trial = beta;
    for (Index k = 0; k < beta.cols(); ++k) {
      trial.col(k).head(d) +=
          length * factor.solve(rows.accumulate(pull.col(k)) - penalty * beta.col(k).head(d));
      trial(d, k) += length * pull.col(k).sum();
    }
    Matrix moved = link(rows, trial);
    if (rows.mean(loss.deviance(rows.y(), moved)) < rows.mean(loss.deviance(rows.y(), eta))) {
      beta = std::move(trial);
      eta = std::move(moved);
    } else {
      length /= 2;
    }
  }
  return {held.mean(loss.metric(held.y(), link(held, beta))), constant_loss};
}

void fall_back_to_line(Fit& fit, const Task& task, Block rows, const Baselines& baselines,
                       const Runner& runner) {
  const Policy& policy = *task.policy;
  const Geometry& geometry = task.spec->geometry();
  const LinearFit& linear = geometry.linear;

  if (!may_fall_back(task) || rows.size > policy.most_line_rows ||
      linear.penalty > policy.most_line_penalty || linear.coefficients.isZero(0))
    return;
  const double n = real(rows.size);
  const double train_loss = rows.mean((rows.y() - rows.project(linear.coefficients)).cwiseAbs2());
  const double freedom =
      real(rows.inputs()) + 1 -
      linear.penalty *
          Cholesky(linear.covariance + linear.penalty * Matrix::Identity(rows.inputs(), rows.inputs()))
              .inverse_factor()
              .squaredNorm();
  const double unused = std::max(1 - freedom / n, 1e-9);
  const double corrected = train_loss / square(unused);
  const double score = task.criterion().blend(baselines.linear, task.fold.held.size, corrected);
  // Against a constant, the evidence decides; with more inputs than rows it is always faint.
  const bool is_evident = linear.log_bayes_factor > policy.line_evidence || geometry.inputs_per_row > 1;
  if (fit.terms.empty() ? !is_evident
                        : !task.criterion().prefers_line(score, fit.score, count(fit.terms), rows.size))
    return;

  FitState state{task.objective, &policy, Vector::Zero(1), {}, std::max(corrected * unused, 1e-28)};
  if (is_evident) {
    const double slope = geometry.deviation(linear.coefficients);
    Ridge& ridge =
        state.ridges.emplace_back(straight_ridge(linear.coefficients / slope, slope, rows, task, runner));
    // The ridge penalty as a prior on the direction, and priors that hold the curve straight.
    const double length = geometry.deviation(ridge.term.directions);
    ridge.precisions = Vector::Constant(count(ridge.support),
                                        n * linear.penalty * square(slope / length) / state.dispersion);
    ridge.strengths = Vector::Constant(count(*ridge.penalties), policy.most_strength * n / state.dispersion);
    ridge.strengths[0] = policy.line_size_precision / ridge.shape().coefficients().squaredNorm();
  }
  state.intercept[0] = rows.mean(rows.y() - link_values(state, rows, runner));
  JointProblem problem(std::move(state), rows, {}, runner);
  if (task.options->update == Update::joint) {
    Random random(task.seed);
    problem.draw_posterior(random);
  }
  fit.terms = problem.state().terms();
  fit.intercept = problem.state().intercept;
  fit.intercept_draws = problem.state().intercept_draws;
  const double loss = problem.deviance() / n;
  fit.optimism = is_evident ? score / (loss + 1e-300) : 1;
  Summary& summary = fit.summary;
  if (task.options->update != Update::joint) summary.history.clear();
  if (is_evident || task.options->update == Update::joint) {
    summary.history.push_back({0, static_cast<int>(fit.terms.size()), loss, score,
                               loss / rows.mean(rows.y().cwiseAbs2()), 0, 0, rows.size, StepKind::line});
  }
  summary.held_out_loss = is_evident ? baselines.linear : baselines.constant;
  summary.hit_max_terms = summary.hit_max_iterations = false;
}

}  // namespace ridgepursuit
