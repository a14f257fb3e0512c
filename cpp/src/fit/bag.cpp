#include "fit/bag.hpp"

#include "base/random.hpp"
#include "fit/settle.hpp"

namespace ridgepursuit {
namespace {

Task task_without_rows(const TrainingSet& set, const Options& options, const Policy& policy, Index number) {
  Task task{&options,           &policy,
            set.schema().get(), std::make_shared<const TermSpec>(options, set.rows(), policy),
            set.objective(),    {{set.rows(), set.validation()}},
            set.rows()};
  task.seed = Random(options.seed + number).next();
  task.target_loss = options.target_loss > 0 ? options.target_loss / set.objective().metric_unit() : 0;
  if (options.local) task.center = set.unclipped(options.local->center);
  return task;
}

/// One fold is too noisy to decide by if the rows are few, or count as few. Then every fold judges.
bool needs_every_fold(const Task& task, const Units& units) {
  const Policy& policy = *task.policy;
  const bool may_be_few = task.final_rows.size <= policy.sample_rows || units.share_noise();
  return task.options->n_bags == 1 && !units.are_timed() && !task.has_init() && may_be_few &&
         effective_rows(task.final_rows, units) < policy.few_rows;
}

}  // namespace

Bag::Bag(const TrainingSet& set, const Options& options, const Policy& policy, Index number,
         const Runner& runner)
    : task_(planned(task_without_rows(set, options, policy, number), set, number, runner)), judge_(task_) {
  if (task_.holds_out() && !task_.has_init()) floor_.emplace(judge_, runner);
  fitter_ = (options.update == Update::joint ? make_joint_fitter : make_stagewise_fitter)(judge_, runner);
}

Task Bag::planned(Task task, const TrainingSet& set, Index number, const Runner& runner) {
  if (const std::optional<Units>& units = set.units()) {
    hold_out_ = units->kind;
    const Index round = number / task.policy->folds;
    const bool uses_all = needs_every_fold(task, *units);
    const Split split(set.rows(), *units, uses_all ? task.policy->few_rows_folds : task.policy->folds,
                      task.options->seed, round, runner);
    const bool is_bagged = task.options->n_bags > 1;
    task.folds.clear();
    for (Index k = 0; k < (uses_all ? split.folds() : 1); ++k)
      task.folds.push_back(split.fold((number + k) % split.folds(), runner));
    if (is_bagged) task.final_rows = task.folds[0].train;
    if (is_bagged) unseen_ = split.held_rows(number % split.folds());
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

BagResult Bag::result(const Runner& runner) const {
  Fit fit = fitter_->best();
  if (floor_ && fitter_->finished()) floor_->apply(fit, runner);
  // A given model has seen the held-out rows, which can then judge only the steps from it.
  const bool is_judged = hold_out_ == HoldOut::validation || floor_.has_value();
  if (floor_) floor_->report(fit);
  const HeldRows held =
      is_judged && fit.verdict.losses.size() > 0 ? judge_.held_rows(fit.verdict) : HeldRows();
  if (floor_) fit.summary.hold_out = hold_out_;
  judge_.temper(fit.sum, fit.verdict);
  if (task_.has_init()) fit.sum.rows = task_.final_rows;
  settle(fit.sum, task_, runner, held_out_shift(held));
  if (!fit.summary.history.empty() && fitter_->finished())
    fit.summary.history.back().train_loss = fit.sum.train_loss;
  return {std::move(fit.sum), std::move(fit.summary), held, fit.optimism, unseen_};
}

}  // namespace ridgepursuit
