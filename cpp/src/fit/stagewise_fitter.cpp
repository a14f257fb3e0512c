#include "base/statistics.hpp"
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

/// The held-out rows' weights in the score; tuning a local fit counts only those nearest its centre.
Vector scoring_weights(const Task& task, const std::optional<BandRule>& band) {
  Vector weights = task.fold.held.weights();
  const Index nearest =
      std::max(task.policy->least_tuning_rows, task.fold.held.size / task.policy->tuning_row_divisor);
  if (band && nearest < task.fold.held.size) {
    const Matrix& whitener = task.spec->geometry().whitener;
    const Matrix sphered = task.fold.held.project(whitener);
    const Vector center = cross(whitener, band->center);
    const Vector distance = (sphered.rowwise() - center.transpose()).rowwise().norm();
    weights = (distance.array() <= order_statistic(distance, nearest - 1)).select(weights, 0);
  }
  return weights / weights.sum();
}

/// Runs each band on the training rows, picks the band and size that do best on the held-out rows,
/// and then runs that choice again on all rows.
class StagewiseFitter : public Fitter {
 public:
  StagewiseFitter(const Task& task, const Runner& runner)
      : task_(task),
        stop_rule_(task.stop_rule()),
        bands_(band_grid(task)),
        has_init_(task.options->local && task.options->local->init),
        is_choosing_(task.fold.held.size > 0),
        weights_(is_choosing_
                     ? scoring_weights(task, has_init_ || bands_.size() > 1 ? bands_[0] : std::nullopt)
                     : Vector()) {
    start_run(task.fold.train, runner);
    remember();
    advance(runner);
  }

  bool finished() const override { return finished_; }

  Step step(const Runner& runner) override {
    Step step = run_->step(runner);
    last_try_ = {step};
    const bool is_scored = run_->steps() <= count(chosen_scores_);
    step.score = is_scored ? chosen_scores_[run_->steps() - 1] : step.train_loss;
    if (is_choosing_) {
      const Vector losses = held_losses(runner);
      step.score = weights_.dot(losses);
      history_.push_back(step);

      const Array change = losses - start_losses_;
      const double error = (weights_.array() * (change - weights_.dot(change.matrix()))).matrix().norm();
      const double merit = task_.criterion().merit(step.score, error, has_init_, task_.fold.is_callers);
      if (merit < run_merit_) run_best_steps_ = run_->steps();
      run_merit_ = std::min(run_merit_, merit);
      if (is_sized() ? run_->is_exhausted() && (merit < best_merit_ || best_.summary.history.empty())
                     : merit < best_merit_) {
        best_merit_ = merit;
        remember();
        best_.summary.held_out_loss = task_.fold.held.mean(losses);
      }
    } else {
      history_.push_back(step);
      remember();
    }
    advance(runner);
    return step;
  }

  Fit best() const override {
    Fit fit = best_;
    const double held = fit.summary.held_out_loss;
    if (best_train_loss_ > 0 && held > best_train_loss_) fit.optimism = held / best_train_loss_;
    const Index steps = count(fit.summary.history);
    if (std::isnan(held))
      fit.optimism =
          task_.criterion().unchecked_optimism(steps, task_.fold.train.inputs(), task_.fold.train.size);
    if (stop_rule_.has_target())
      fit.summary.hit_max_terms =
          steps == stop_rule_.most_terms() && stop_rule_.wants_more(best_train_loss_, 0, 0);
    // A fit that kept no step still reports its last try.
    for (const Step& step : fit.summary.history.empty() ? last_try_ : fit.summary.history) {
      if (!bands_[0] || step.band_rows >= bands_[0]->least_rows(task_.fold.train.size)) continue;
      Summary& summary = fit.summary;
      summary.thinnest_band =
          summary.thin_bands++ > 0 ? std::min(summary.thinnest_band, step.band_rows) : step.band_rows;
    }
    fit.score = fit.summary.held_out_loss;
    return fit;
  }

 private:
  /// Whether the caller, and not the held-out rows, ends a run.
  bool is_sized() const { return !stop_rule_.is_automatic() && !has_init_; }

  Vector held_losses(const Runner& runner) {
    const std::vector<Term>& terms = run_->terms();
    if (run_->steps() == 0 || task_.options->update == Update::backfit) {
      held_sum_ = sum_terms(terms, task_.fold.held, runner);
    } else {
      apply_term(terms.back(), task_.fold.held.project(terms.back().directions), held_sum_);
    }
    return task_.objective.metric(task_.fold.held.y(), held_sum_.array() + run_->intercept()[0]);
  }

  void start_run(Block rows, const Runner& runner) {
    run_.emplace(task_, rows, bands_[band_], runner);
    history_.clear();
    if (!is_choosing_) return;
    start_losses_ = held_losses(runner);
    run_merit_ = weights_.dot(start_losses_);
    run_best_steps_ = 0;
    if (band_ > 0) return;
    best_merit_ = run_merit_;
    best_.summary.held_out_loss = task_.fold.held.mean(start_losses_);
  }

  void remember() {
    best_.terms = run_->terms();
    best_.intercept = run_->intercept();
    best_.summary.history = history_;
    best_train_loss_ = run_->train_loss();
    best_band_ = band_;
    if (!bands_[band_]) return;
    best_.summary.epsilon = bands_[band_]->epsilon;
    best_.summary.w = bands_[band_]->w;
  }

  bool run_is_over() const {
    if (run_->is_exhausted()) return true;
    if (!is_choosing_) return chosen_steps_ && run_->steps() >= *chosen_steps_;
    const Index patience = stop_rule_.stagewise_patience(has_init_, task_.options->update == Update::backfit);
    return !is_sized() && run_->steps() >= run_best_steps_ + patience;
  }

  /// Moves on from runs that are over.
  void advance(const Runner& runner) {
    while (!finished_ && run_is_over()) {
      const bool only_repeats_choice = chosen_steps_ && !is_sized();
      if (band_ == best_band_ && !only_repeats_choice)
        best_.summary.stop_reason = run_->is_exhausted() ? run_->limit() : StopReason::no_gain;
      if (is_choosing_ && band_ + 1 < count(bands_)) {
        ++band_;
        start_run(task_.fold.train, runner);
        continue;
      }
      const std::vector<Step>& chosen = best_.summary.history;
      if (is_choosing_ && stop_rule_.is_automatic() && count(chosen) == stop_rule_.most_terms() &&
          !chosen.empty()) {
        const double before =
            chosen.size() > 1 ? chosen[chosen.size() - 2].score : weights_.dot(start_losses_);
        best_.summary.hit_max_terms = stop_rule_.wants_more(best_train_loss_, chosen.back().score, before) &&
                                      !stop_rule_.is_precise(chosen.back().score);
      }
      // Steps from `init` stay only as they were validated.
      finished_ = !is_choosing_ || !task_.fold.refits || has_init_;
      if (finished_) return;
      is_choosing_ = false;
      chosen_steps_ = is_sized() ? stop_rule_.most_terms() : count(chosen);
      for (const Step& step : chosen) chosen_scores_.push_back(step.score);
      band_ = best_band_;
      start_run(task_.fold.final_rows(), runner);
      remember();
    }
  }

  Task task_;
  StopRule stop_rule_;
  std::vector<std::optional<BandRule>> bands_;
  bool has_init_;
  bool is_choosing_;
  Vector weights_;
  bool finished_ = false;

  Index band_ = 0;
  std::optional<Stagewise> run_;
  std::vector<Step> history_;
  std::vector<Step> last_try_;
  Matrix held_sum_;
  Vector start_losses_;
  double run_merit_ = 0;
  Index run_best_steps_ = 0;

  Fit best_{{}, {}, {}, 1, {{}, kNaN}};
  Index best_band_ = 0;
  double best_merit_ = 0;
  double best_train_loss_ = 0;
  std::optional<Index> chosen_steps_;
  std::vector<double> chosen_scores_;
};

}  // namespace

std::unique_ptr<Fitter> make_stagewise_fitter(const Task& task, const Runner& runner) {
  return std::make_unique<StagewiseFitter>(task, runner);
}

}  // namespace ridgepursuit
