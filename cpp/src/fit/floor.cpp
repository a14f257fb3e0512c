#include "fit/floor.hpp"

#include "optimise/joint_update.hpp"
#include "optimise/straight_terms.hpp"

namespace ridgepursuit {

Floor::Floor(const Judge& judge, const Runner& runner)
    : judge_(&judge),
      task_(&judge.task()),
      solver_(moment_rows(task_->final_rows), task_->objective, runner) {
  std::vector<Sum> constants;
  constants.reserve(task_->folds.size());
  for (const Fold& fold : task_->folds)
    constants.push_back(constant(fold.train.head(task_->policy->growth_rows)));
  constant_ = judge.verdict(std::move(constants), runner);
  line_ = judge_line(solver_, runner);
  choose_penalty(runner);
}

bool Floor::try_penalty(double total, const std::function<bool(const Verdict&)>& is_better,
                        const Runner& runner) {
  LinearSolver other = solver_.with_penalty(total, runner);
  Verdict verdict = judge_line(other, runner);
  if (!is_better(verdict)) return false;
  solver_ = std::move(other);
  line_ = std::move(verdict);
  return true;
}

// The evidence trusts the rows to be independent and the noise to be tame, so held-out rows may correct it.
void Floor::choose_penalty(const Runner& runner) {
  const Policy& policy = *task_->policy;
  const auto gains = [&](const Verdict& other) {
    return task_->criterion().merit(other.loss, 1) < line_.loss;
  };
  const auto clearly_gains = [&](const Verdict& other) {
    return gains(other) && judge_->gain(other, line_).exceeds(policy.clear_errors);
  };
  const auto holds_its_own = [&](const Verdict& other) {
    return !judge_->gain(line_, other).exceeds(policy.clear_errors);
  };
  const double first = solver_.total_penalty();
  // A line without a noticeable penalty nearly passes through rows that are so few.
  if (solver_.is_wide() && first < solver_.noticeable_penalty() &&
      !try_penalty(solver_.noticeable_penalty(), holds_its_own, runner))
    return;
  while (try_penalty(solver_.total_penalty() * policy.penalty_step, gains, runner)) {
  }
  if (solver_.total_penalty() > first) return;
  while (try_penalty(solver_.total_penalty() / policy.penalty_step, clearly_gains, runner)) {
  }
}

Verdict Floor::judge_line(const LinearSolver& solver, const Runner& runner) const {
  std::vector<Sum> lines(task_->folds.size());
  runner.for_each(count(lines), kInfinity, [&](Index k) {
    lines[k] = line(solver, moment_rows(task_->folds[k].train), false, runner);
  });
  return judge_->verdict(std::move(lines), runner);
}

Sum Floor::constant(Block rows) const {
  const Objective& objective = task_->objective;
  const Vector intercept = objective.constant(rows.y(), rows.weights());
  return {{},
          intercept,
          rows,
          rows.mean(objective.reported_metric(rows.y(), intercept.transpose().replicate(rows.size, 1)))};
}

Sum Floor::line(const LinearSolver& solver, Block rows, bool with_draws, const Runner& runner) const {
  FitState state = straight_terms(solver.fit(rows, runner), solver.total_penalty(), rows, task_->spec,
                                  task_->options->projection_dim, task_->stop_rule().most_terms(), runner);
  Random random(task_->seed);
  if (with_draws) draw_posterior(state, rows, random, runner);
  const double loss = rows.mean(task_->objective.reported_metric(rows.y(), link_values(state, rows, runner)));
  return {state.terms(), state.intercept, rows, loss, state.intercept_draws};
}

/// No atom of a given dilation is straight.
bool Floor::allows_line() const { return task_->options->ridgelet.dilations.empty(); }

void Floor::replace(Fit& fit, Sum sum, const Verdict& verdict) const {
  std::vector<Step>& history = fit.summary.history;
  const bool is_joint = task_->options->update == Update::joint;
  // The history of the other updates lists the steps that were kept.
  if (!is_joint) history.clear();
  if (is_joint || !sum.terms.empty()) {
    history.push_back({0, static_cast<int>(sum.terms.size()), sum.train_loss,
                       judge_->reported_loss(verdict).mean, sum.train_loss / constant(sum.rows).train_loss, 0,
                       0, sum.rows.size, StepKind::line});
  }
  fit.sum = std::move(sum);
  fit.verdict = verdict;
  fit.summary.hit_max_terms = fit.summary.hit_max_iterations = false;
}

void Floor::apply(Fit& fit, const Runner& runner) const {
  if (!task_->stop_rule().is_automatic()) return;
  const bool has_line = allows_line() && judge_->gain(line_, constant_).exceeds(task_->policy->growth_errors);
  // A pursuit that uses less freedom than the line is the simpler of the two, and the line must beat it
  // instead.
  const bool is_simpler =
      task_->policy->search_charge * fit.freedom < solver_.freedom() * real(task_->final_rows.outputs());
  const auto beats = [&](const Verdict& simple, double errors) {
    return judge_->gain(fit.verdict, simple).exceeds(errors);
  };
  if (beats(constant_, task_->policy->sure_errors) &&
      (!has_line || beats(line_, is_simpler ? -task_->policy->growth_errors : task_->policy->clear_errors)))
    return;
  if (has_line) {
    replace(fit, line(solver_, task_->final_rows, task_->options->update == Update::joint, runner), line_);
  } else if (!fit.sum.terms.empty()) {
    replace(fit, constant(task_->final_rows), constant_);
  }
}

void Floor::report(Fit& fit) const {
  Summary& summary = fit.summary;
  const Estimate loss = judge_->reported_loss(fit.verdict);
  summary.held_out_loss = loss.mean;
  summary.held_out_error = loss.error;
  summary.explained_error = judge_->ratio_error(fit.verdict, constant_);
  summary.linear_loss = judge_->reported_loss(line_).mean;
  summary.constant_loss = judge_->reported_loss(constant_).mean;
  summary.held_out_rows = judge_->rows();
}

}  // namespace ridgepursuit
