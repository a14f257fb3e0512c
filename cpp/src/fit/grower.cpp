#include "fit/grower.hpp"

#include <utility>

#include "base/statistics.hpp"
#include "propose/detail_ridge.hpp"
#include "propose/new_ridge.hpp"

namespace ridgepursuit {
namespace {

using RowLoss = Vector (Objective::*)(const MatrixRef&, const MatrixRef&) const;

double mean_loss(RowLoss loss, const FitState& state, Block rows, const Runner& runner) {
  const Matrix eta = link_values(state, rows, runner);
  return rows.mean(runner, [&](Block part, Index at) {
    return (state.objective.*loss)(part.y(), eta.middleRows(at, part.size));
  });
}

Evidence evidence_of(const FitState& state, Block rows, double deviance, const Task& task,
                     const Runner& runner) {
  const Policy& policy = *task.policy;
  const Objective& objective = state.objective;
  Evidence evidence;
  evidence.train_loss = objective.adapts()
                            ? mean_loss(&Loss::metric, state, rows.head(policy.growth_rows), runner)
                            : deviance * objective.metric_per_deviance();
  evidence.responses = effective_count(rows.weights()) * objective.responses();
  evidence.freedom = (task.holds_out() ? 1 : policy.search_charge) * state.freedom();
  const double unused = std::max(1 - state.freedom() / evidence.responses, policy.least_unused);
  evidence.leverage =
      objective.leverage(state.dispersion * unused * evidence.responses / real(rows.size), deviance);
  return evidence;
}

}  // namespace

Trial most_promising(std::vector<Trial> trials) {
  return std::move(*std::min_element(trials.begin(), trials.end(), [](const Trial& a, const Trial& b) {
    return a.corrected_loss < b.corrected_loss;
  }));
}

Grower::Grower(const Task& task, Block train, std::uint64_t seed)
    : task_(&task),
      policy_(task.policy),
      train_(train),
      random_(seed),
      search_rows_(search_rows(train.inputs(), *policy_)),
      rows_(subsample(2 * search_rows_)) {}

/// A subsample that would hold most of the rows takes them all.
Block Grower::subsample(Index rows) const { return 2 * train_.size < 3 * rows ? train_ : train_.head(rows); }

bool Grower::can_widen() const { return rows_.size < std::min(train_.size, policy_->growth_rows); }

/// The caller's tolerance is for one step.
double Grower::tolerance() const { return policy_->steps_per_round * task_->options->tau; }

Trial Grower::optimised(FitState state, const Effort& effort, const Runner& runner) const {
  const Outcome outcome = update_jointly(state, rows_, effort, runner);
  const Evidence evidence =
      evidence_of(state, rows_, outcome.deviance / rows_.weights().sum(), *task_, runner);
  const double corrected = task_->criterion().corrected_loss(evidence);
  const double reported = state.objective.has_several_units()
                              ? mean_loss(&Objective::reported_metric, state, rows_, runner)
                              : evidence.train_loss;
  return {std::move(state), rows_,     outcome.last_gain,
          reported,         corrected, evidence.train_loss > 0 ? corrected / evidence.train_loss : 1};
}

Trial Grower::constant(const Runner& runner) const {
  return optimised({task_->objective, policy_, task_->objective.constant(train_.y(), train_.weights())},
                   {1, 1}, runner);
}

/// Each proposed ridge joins the model for a few rounds, and the one with the least corrected loss stays.
Trial Grower::with_new_term(const Trial& trial, Index misses, const Runner& runner) {
  // With more rows than this, each trial keeps all threads busy by itself.
  constexpr Index kRowsForOwnThreads = 20000;
  const Block searched = rows_.head(search_rows_ << std::min<Index>(misses, 2));
  std::vector<Ridge> ridges =
      propose_ridges(trial.state, searched, task_->spec, task_->options->projection_dim,
                     task_->tolerance(1 + misses), *policy_, random_, runner);
  std::vector<Trial> trials(ridges.size(), trial);
  runner.for_each(count(ridges), rows_.size > kRowsForOwnThreads ? 0 : kInfinity, [&](Index k) {
    add_ridge(trials[k].state, std::move(ridges[k]), searched, runner);
    trials[k] =
        optimised(std::move(trials[k].state), Effort::trial(policy_->race_rounds, tolerance()), runner);
  });
  return most_promising(std::move(trials));
}

Trial Grower::grown(Trial trial, Index terms, Index misses, const Runner& runner) {
  for (Index added = 0; added < terms; ++added) trial = with_new_term(trial, misses, runner);
  const int rounds = trial.state.is_nearly_exact() ? policy_->exact_rounds : policy_->winner_rounds;
  return optimised(std::move(trial.state), {rounds, tolerance()}, runner);
}

Trial Grower::widened(Trial trial, const Runner& runner) {
  search_rows_ *= 2;
  rows_ = subsample(policy_->widening * rows_.size);
  return optimised(std::move(trial.state), {policy_->winner_rounds, tolerance()}, runner);
}

Trial Grower::pruned(Trial trial, const Runner& runner) const {
  FitState& state = trial.state;
  const auto weakest =
      std::min_element(state.ridges.begin(), state.ridges.end(),
                       [](const Ridge& a, const Ridge& b) { return a.removal_cost < b.removal_cost; });
  const Block rows = rows_.head(policy_->small_sample_rows);
  state.intercept +=
      rows.mean(weakest->shape().values(rows.project(weakest->term.directions))) * weakest->term.loadings;
  state.ridges.erase(weakest);
  return optimised(std::move(state), {1, tolerance()}, runner);
}

Trial Grower::detailed(Trial trial, const Runner& runner) const {
  std::optional<Ridge> ridge = propose_detail(trial.state, rows_, *task_->spec, *policy_, runner);
  if (!ridge) return trial;
  add_ridge(trial.state, std::move(*ridge), rows_.head(search_rows_), runner);
  return optimised(std::move(trial.state), {policy_->winner_rounds, tolerance()}, runner);
}

Trial Grower::thinned(Trial trial, const Runner& runner) const {
  for (Ridge& ridge : trial.state.ridges) {
    if (ridge.false_share == 0 && !ridge.spec->is_detail()) ridge.false_share = policy_->thinning_false_share;
  }
  return optimised(std::move(trial.state), {policy_->winner_rounds, 0}, runner);
}

Trial Grower::refitted(Trial trial, Block rows, int rounds, const Runner& runner) {
  if (rows.source != rows_.source) trial.state.rare_rows.clear();
  train_ = rows_ = rows;
  Trial refit = optimised(trial.state, {rounds, task_->options->tau}, runner);
  if (refit.train_loss <= trial.train_loss * trial.optimism) return refit;
  // Every step descends, but new knots do not, and may leave a few wild rows too far off to recover.
  trial.train_loss = mean_loss(&Objective::reported_metric, trial.state, rows, runner);
  if (refit.train_loss <= trial.train_loss) return refit;
  trial.rows = rows;
  trial.corrected_loss = trial.train_loss * trial.optimism;
  return trial;
}

}  // namespace ridgepursuit
