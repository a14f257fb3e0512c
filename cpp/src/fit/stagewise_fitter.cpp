#include "fit/fitter.hpp"
#include "fit/stagewise.hpp"

namespace ridgepursuit {
namespace {

/// The bands to try: the one given, or a grid over whatever is left to be tuned. Global fits have no band.
std::vector<std::optional<BandRule>> band_grid(const Task& task) {
  if (!task.options->local) return {std::nullopt};
  const LocalOptions& local = *task.options->local;
  std::vector<std::optional<BandRule>> grid;
  for (const double w : local.w ? std::vector{*local.w} : task.policy->local_ws) {
    for (const double epsilon : local.epsilon ? std::vector{*local.epsilon} : task.policy->local_epsilons) {
      grid.emplace_back(BandRule{task.center, epsilon, w, task.policy});
    }
  }
  return grid;
}

/// A band and some steps in it.
struct Choice {
  Index band = 0;
  Sum sum;
  Verdict verdict;
  std::vector<Step> history;
  double merit = kInfinity;
};

/// Runs each band on every fold in step, picks the band and size that do best on the held-out rows, and then
/// runs that choice again on all rows.
class StagewiseFitter : public Fitter {
 public:
  StagewiseFitter(const Judge& judge, const Runner& runner)
      : judge_(judge),
        task_(judge.task()),
        stop_rule_(task_.stop_rule()),
        bands_(band_grid(task_)),
        is_choosing_(task_.holds_out()) {
    start_runs(0, runner);
    best_ = start_ = current_;
    if (is_sized()) best_.merit = kInfinity;
    advance(runner);
  }

  bool finished() const override { return finished_; }

  Step step(const Runner& runner) override {
    std::vector<Step> steps(runs_.size());
    runner.for_each(count(runs_), kInfinity, [&](Index k) { steps[k] = runs_[k].step(runner); });
    Step step = last_try_.emplace(steps[0]);
    describe_runs(runner);
    const Index taken = count(current_.history);
    step.score = taken < count(chosen_) ? chosen_[taken].score : step.train_loss;
    if (is_choosing_) step.score = judge_.reported_loss(current_.verdict).mean;
    current_.history.push_back(step);
    misses_ = current_.merit < run_merit_ ? 0 : misses_ + 1;
    run_merit_ = std::min(run_merit_, current_.merit);
    if (!is_choosing_ || is_better()) best_ = current_;
    advance(runner);
    return step;
  }

  Fit best() const override {
    Fit fit{best_.sum, best_.verdict};
    const Index steps = count(best_.history);
    const Block rows = best_.sum.rows;
    fit.freedom = real(steps * (rows.inputs() + task_.policy->parameters_per_step));
    fit.optimism =
        task_.criterion().corrected_loss({1, real(rows.size), task_.policy->search_charge * fit.freedom});
    Summary& summary = fit.summary;
    summary.history = best_.history;
    summary.stop_reason = stop_reason_;
    summary.hit_max_terms = steps > 0 && steps == stop_rule_.most_terms() && wants_more();
    if (bands_[0]) describe_band(summary);
    return fit;
  }

 private:
  /// Whether the caller, and not the held-out rows, ends a run.
  bool is_sized() const { return !stop_rule_.is_automatic() && !task_.has_init(); }
  bool is_exhausted() const { return runs_[0].limit() != StopReason::running; }

  bool is_better() const {
    if (is_sized() && !is_exhausted()) return false;
    return current_.merit < best_.merit &&
           (!task_.has_init() ||
            judge_.gain(current_.verdict, start_.verdict).exceeds(task_.policy->errors_over_init));
  }

  bool wants_more() const {
    const std::vector<Step>& steps = best_.history;
    const double before = steps.size() > 1 ? steps[steps.size() - 2].score : start_.sum.train_loss;
    return stop_rule_.wants_more(best_.sum.train_loss, steps.back().score / before) &&
           (stop_rule_.has_target() || !stop_rule_.is_precise(steps.back().score));
  }

  void describe_band(Summary& summary) const {
    const BandRule& band = *bands_[best_.band];
    summary.epsilon = band.epsilon;
    summary.w = band.w;
    // A fit that kept no step still reports its last try.
    for (const Step& step : best_.history.empty() && last_try_ ? std::vector{*last_try_} : best_.history) {
      if (step.band_rows >= band.least_rows(task_.folds[0].train.size)) continue;
      summary.thinnest_band =
          summary.thin_bands++ > 0 ? std::min(summary.thinnest_band, step.band_rows) : step.band_rows;
    }
  }

  /// The final run keeps the verdict on the choice that it repeats.
  void describe_runs(const Runner& runner) {
    current_.sum = runs_[0].sum();
    if (!is_choosing_) return;
    std::vector<Sum> sums;
    sums.reserve(runs_.size());
    for (const Stagewise& run : runs_) sums.push_back(run.sum());
    current_.verdict = judge_.verdict(std::move(sums), runner);
    current_.merit = task_.criterion().merit(current_.verdict.loss, runs_[0].steps());
  }

  void start_runs(Index band, const Runner& runner) {
    runs_.clear();
    for (Index k = 0; k < (is_choosing_ ? count(task_.folds) : 1); ++k)
      runs_.emplace_back(task_, is_choosing_ ? task_.folds[k].train : task_.final_rows, bands_[band], runner);
    current_ = {band, {}, best_.verdict, {}};
    describe_runs(runner);
    run_merit_ = current_.merit;
    misses_ = 0;
  }

  bool run_is_over() const {
    if (is_exhausted()) return true;
    if (is_sized() || !task_.holds_out()) return false;
    if (!is_choosing_) return runs_[0].steps() >= count(chosen_);
    return misses_ >=
           stop_rule_.stagewise_patience(task_.has_init(), task_.options->update == Update::backfit);
  }

  /// Moves on from runs that are over.
  void advance(const Runner& runner) {
    while (!finished_ && run_is_over()) {
      const bool only_repeats_choice = task_.holds_out() && !is_choosing_ && !is_sized();
      if (current_.band == best_.band && !only_repeats_choice)
        stop_reason_ = is_exhausted() ? runs_[0].limit() : StopReason::no_gain;
      if (is_choosing_ && current_.band + 1 < count(bands_)) {
        start_runs(current_.band + 1, runner);
      } else if (is_choosing_ && task_.refits()) {
        is_choosing_ = false;
        chosen_ = best_.history;
        start_runs(best_.band, runner);
        best_ = current_;
      } else {
        finished_ = true;
      }
    }
  }

  const Judge& judge_;
  const Task& task_;
  StopRule stop_rule_;
  std::vector<std::optional<BandRule>> bands_;
  bool is_choosing_;
  bool finished_ = false;
  StopReason stop_reason_ = StopReason::running;

  std::vector<Stagewise> runs_;
  Choice start_, current_, best_;
  /// The least merit in the current band, and the steps since.
  double run_merit_ = 0;
  Index misses_ = 0;
  std::optional<Step> last_try_;
  /// The steps that the final run repeats.
  std::vector<Step> chosen_;
};

}  // namespace

std::unique_ptr<Fitter> make_stagewise_fitter(const Judge& judge, const Runner& runner) {
  return std::make_unique<StagewiseFitter>(judge, runner);
}

}  // namespace ridgepursuit
