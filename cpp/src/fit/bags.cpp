#include "fit/bags.hpp"

namespace ridgepursuit {
namespace {

/// Any bag's step repays a thread.
constexpr double kBagWork = 1e6;

Task task_without_rows(const TrainingSet& set, const Options& options, const Policy& policy) {
  Task task{&options,           &policy,
            set.schema().get(), std::make_shared<const TermSpec>(options, set.rows(), policy),
            set.objective(),    {{set.rows(), set.validation()}},
            set.rows()};
  task.target_loss = options.target_loss > 0 ? options.target_loss / set.objective().metric_unit() : 0;
  if (options.local) task.center = set.unclipped(options.local->center);
  return task;
}

}  // namespace

Bags::Bags(const TrainingSet& set, const Options& options, const Policy& policy, const Runner& runner)
    : set_(&set), task_(task_without_rows(set, options, policy)) {
  start_more(runner);
}

void Bags::collect_if_finished(Running& running, const Runner& runner) {
  if (!running.bag->fitter().finished()) return;
  results_[running.number] = running.bag->result(runner);
  running.bag.reset();
}

void Bags::forget_finished() {
  const auto is_finished = [](const Running& running) { return !running.bag; };
  running_.erase(std::remove_if(running_.begin(), running_.end(), is_finished), running_.end());
}

void Bags::start_more(const Runner& runner) {
  const Index room = std::max<Index>(task_.policy->side_by_side_rows / set_->rows().size, 1);
  while (count(running_) < room && count(results_) < task_.options->n_bags) {
    const Index before = count(running_);
    while (count(running_) < room && count(results_) < task_.options->n_bags) {
      running_.push_back({count(results_), nullptr});
      results_.emplace_back();
    }
    runner.for_each(count(running_) - before, kBagWork, [&](Index k) {
      Running& running = running_[before + k];
      running.bag = std::make_unique<Bag>(task_, *set_, running.number, runner);
      collect_if_finished(running, runner);
    });
    forget_finished();
  }
}

void Bags::advance(const Runner& runner) {
  steps_.resize(running_.size());
  runner.for_each(count(running_), kBagWork, [&](Index k) {
    steps_[k] = running_[k].bag->fitter().step(runner);
    steps_[k].bag = static_cast<int>(running_[k].number);
    collect_if_finished(running_[k], runner);
  });
  forget_finished();
  start_more(runner);
}

Step Bags::step(const Runner& runner) {
  if (steps_.empty()) advance(runner);
  const Step step = steps_.front();
  steps_.pop_front();
  return step;
}

std::vector<BagResult> Bags::results(const Runner& runner) const {
  std::vector<BagResult> all = results_;
  for (const Running& running : running_) all[running.number] = running.bag->result(runner);
  return all;
}

}  // namespace ridgepursuit
