#include "fit/bag.hpp"

#include "base/random.hpp"
#include "base/require.hpp"
#include "fit/settle.hpp"

namespace ridgepursuit {
namespace {

/// One fold is too noisy to decide by if the rows are few, or count as few. Then every fold judges.
bool needs_every_fold(const Task& task, const Units& units) {
  const Policy& policy = *task.policy;
  const bool may_be_few = task.final_rows.size <= policy.sample_rows || units.share_noise();
  return task.options->n_bags == 1 && !units.are_timed() && !task.has_init() && may_be_few &&
         effective_rows(task.final_rows, units) < policy.few_rows;
}

/// The folds that leave enough rows to train on. Throws if they hold out next to none.
std::vector<Index> usable_folds(const Split& split, const Units& units) {
  constexpr double kLeastTrainedShare = 0.2;
  constexpr double kLeastHeldShare = 0.02;
  const double rows = real(count(split.fold_of_row()));
  std::vector<Index> usable;
  Index judges = 0;
  for (Index k = 0; k < split.folds(); ++k) {
    const Index held = std::count(split.fold_of_row().begin(), split.fold_of_row().end(), k);
    const bool can_train = rows - real(held) >= kLeastTrainedShare * rows;
    if (can_train) usable.push_back(k);
    if (can_train && (k == 0 || !units.are_timed())) judges += held;
  }
  require(real(judges) >= kLeastHeldShare * rows,
          std::string(units.are_timed() ? "time" : "groups") +
              " puts nearly all rows together, so too few can be held out by it");
  return usable;
}

/// Repeats a fit of a given size without some of its rows, to see how it does on them.
HeldRows judged_after_all(Task task, const Runner& runner) {
  const Policy& policy = *task.policy;
  const Units single_rows;
  const Split split(task.final_rows, single_rows, policy.folds, task.seed, 0, runner);
  task.folds.clear();
  for (Index k = 0, held = 0; k < split.folds() && held < policy.least_tuning_rows; ++k)
    held += task.folds.emplace_back(split.fold(k, runner)).held.size;
  task.final_rows = task.folds[0].train;
  const Judge judge(task);
  const std::unique_ptr<Fitter> fitter = make_fitter(judge, runner);
  while (!fitter->finished()) fitter->step(runner);
  return judge.held_rows(fitter->best().verdict);
}

}  // namespace

Bag::Bag(const Task& shared, const TrainingSet& set, Index number, const Runner& runner)
    : task_(planned(shared, set, number, runner)), judge_(task_) {
  if (task_.holds_out() && !task_.has_init()) floor_.emplace(judge_, runner);
  fitter_ = make_fitter(judge_, runner);
}

Task Bag::planned(Task task, const TrainingSet& set, Index number, const Runner& runner) {
  task.seed = Random(task.options->seed + number).next();
  if (const std::optional<Units>& units = set.units()) {
    hold_out_ = units->kind;
    const Index round = number / task.policy->folds;
    const bool uses_all = needs_every_fold(task, *units);
    const Split split(set.rows(), *units, uses_all ? task.policy->few_rows_folds : task.policy->folds,
                      task.options->seed, round, runner);
    const bool is_bagged = task.options->n_bags > 1;
    const std::vector<Index> usable = usable_folds(split, *units);
    task.folds.clear();
    for (Index k = 0; k < (uses_all ? count(usable) : 1); ++k)
      task.folds.push_back(split.fold(usable[(number + k) % count(usable)], runner));
    if (is_bagged) {
      task.final_rows = task.folds[0].train;
      unseen_ = split.held_rows(usable[number % count(usable)]);
    }
  }
  if (set.validation().size > 0) {
    hold_out_ = HoldOut::validation;
    task.folds[0].held = set.validation();
    task.folds[0].held_units.clear();
  }
  return task;
}

/// A jointly fitted quantile hugs its own rows, so it is moved by as much as the held-out ones ask.
Vector Bag::held_out_shift(const HeldRows& held) const {
  if (task_.objective.kind() != LossKind::quantile || task_.options->update != Update::joint ||
      held.y.size() == 0)
    return {};
  return task_.objective.constant(held.y - held.eta, held.weights);
}

/// A regression model's own errors say little of new rows once it has used much of their freedom.
bool Bag::needs_judging(const Fit& fit) const {
  return fitter_->finished() && !task_.holds_out() && !task_.has_init() &&
         task_.objective.kind() != LossKind::log_loss && task_.final_rows.size >= kLeastRowsToGrow &&
         fit.optimism > task_.policy->most_optimism;
}

BagResult Bag::result(const Runner& runner) const {
  Fit fit = fitter_->best();
  if (floor_ && fitter_->finished()) floor_->apply(fit, runner);
  if (floor_) {
    floor_->report(fit);
    fit.summary.hold_out = hold_out_;
  }
  // A given model has seen the held-out rows, which can then judge only the steps from it.
  HeldRows held = floor_ || hold_out_ == HoldOut::validation ? judge_.held_rows(fit.verdict) : HeldRows();
  judge_.temper(fit.sum, fit.verdict);
  if (task_.has_init()) fit.sum.rows = task_.final_rows;
  settle(fit.sum, task_, runner, held_out_shift(held));
  if (!fit.summary.history.empty() && fitter_->finished())
    fit.summary.history.back().train_loss = fit.sum.train_loss;
  if (needs_judging(fit)) held = judged_after_all(task_, runner);
  return {std::move(fit.sum), std::move(fit.summary), std::move(held), fit.optimism, unseen_};
}

}  // namespace ridgepursuit
