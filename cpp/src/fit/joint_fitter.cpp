#include <utility>

#include "fit/candidate.hpp"
#include "propose/detail_ridge.hpp"
#include "propose/new_ridge.hpp"

namespace ridgepursuit {
namespace {

/// Grows past the best size on a subsample that widens whenever a step finds nothing, prunes back,
/// and refits the best model on all rows.
class JointFitter : public Fitter {
 public:
  JointFitter(const Task& task, const Runner& runner)
      : task_(task),
        policy_(*task.policy),
        stop_rule_(task.stop_rule()),
        random_(task.seed),
        search_rows_(search_rows(task.fold.train.inputs(), policy_)),
        rows_(subsample(policy_.first_rows_factor * search_rows_)),
        held_(task.fold.held.head(policy_.scoring_rows)),
        current_(optimised(constant_state(), {1, 1}, runner)),
        best_(current_),
        stop_reason_(limit()),
        phase_(stop_reason_ == StopReason::running ? Phase::grow : Phase::refit) {
    constant_loss_ = current_.train_loss;
  }

  bool finished() const override { return phase_ == Phase::done; }

  Step step(const Runner& runner) override {
    Step step;
    step.kind = advance(runner);
    step.n_terms = static_cast<int>(current_.size());
    step.train_loss = current_.train_loss;
    step.score = current_.score;
    history_.push_back(step);
    return step;
  }

  Fit best() const override {
    Fit fit{best_.state.terms(), best_.state.intercept, best_.state.intercept_draws};
    fit.summary.history = history_;
    fit.summary.held_out_loss = held_.size > 0 ? best_.held_loss : chosen_held_loss_;
    fit.summary.stop_reason = stop_reason_;
    fit.summary.hit_max_terms = hit_max_terms_;
    fit.summary.hit_max_iterations = best_.last_gain > policy_.unconverged_gain && !is_precise();
    fit.optimism = best_.train_loss > 0 ? best_.corrected_loss * surprise_ / best_.train_loss : 1;
    fit.score = chosen_score_;
    return fit;
  }

 private:
  enum class Phase : std::uint8_t { grow, prune, detail, refit, done };

  StepKind advance(const Runner& runner) {
    if (phase_ == Phase::grow) return grow(runner);
    if (phase_ == Phase::prune) return prune(runner);
    return phase_ == Phase::detail && add_detail(runner) ? StepKind::detail : refit(runner);
  }

  FitState constant_state() const {
    const Block rows = task_.fold.train;
    return {task_.objective, &policy_, task_.objective.constant(rows.y(), rows.weights())};
  }
  Block subsample(Index rows) const {
    const Block all = task_.fold.train;
    return real(all.size) < policy_.least_subsampling * real(rows) ? all : all.head(rows);
  }
  bool is_precise() const { return stop_rule_.is_precise(task_.objective.as_squared(best_.train_loss)); }
  /// A fit of a given size grows one term past it, and then drops its weakest.
  StopReason limit() const {
    const Index spare = stop_rule_.has_given_size() && stop_rule_.most_terms() > 0 ? 1 : 0;
    return stop_rule_.limit(current_.size(), rows_.size, current_.train_loss, spare);
  }
  bool is_out_of_patience() const {
    return misses_ >= stop_rule_.joint_patience(best_.score, best_.size(), rows_.size);
  }
  double merit(const Candidate& candidate) const {
    return task_.criterion().merit(candidate.score, candidate.size());
  }
  double tolerance() const { return policy_.round_tolerance * task_.options->tau; }

  Candidate optimised(FitState state, const Effort& effort, const Runner& runner) const {
    return optimise_and_score(std::move(state), effort, rows_, held_, constant_loss_, task_, runner);
  }

  /// Keeps the current model if it is the best so far.
  void consider() {
    const bool is_nearer =
        current_.size() > best_.size() || (current_.size() == best_.size() && current_.score < best_.score);
    if (stop_rule_.is_automatic() ? merit(current_) < merit(best_)
                                  : current_.size() <= stop_rule_.most_terms() && is_nearer)
      best_ = current_;
  }

  /// Each proposed ridge joins the current model for a few rounds. Returns the one with the best score.
  Candidate race(std::vector<Ridge> ridges, Block searched, const Runner& runner) const {
    // With more rows than this, each trial keeps all threads busy by itself.
    constexpr Index kRowsForOwnThreads = 20000;
    std::vector<Candidate> trials(ridges.size(), current_);
    runner.for_each(count(ridges), rows_.size > kRowsForOwnThreads ? 0 : kInfinity, [&](Index k) {
      add_ridge(trials[k].state, std::move(ridges[k]), searched, policy_, runner);
      trials[k] =
          optimised(std::move(trials[k].state), Effort::trial(policy_.race_rounds, tolerance()), runner);
    });
    return std::move(
        *std::min_element(trials.begin(), trials.end(),
                          [](const Candidate& a, const Candidate& b) { return a.score < b.score; }));
  }

  Candidate with_new_term(const Runner& runner) {
    // Terms that only make up a given number are not worth a thorough search.
    const bool is_filler = is_out_of_patience();
    const Block searched = rows_.head(is_filler ? policy_.least_search_rows : search_rows_);
    const double search_tolerance = task_.tolerance(is_filler ? 1 : 1 + policy_.steps_per_miss * misses_);
    Candidate winner =
        race(propose_ridges(current_.state, searched, task_.spec, task_.options->projection_dim,
                            search_tolerance, policy_, random_, runner),
             searched, runner);
    const bool is_nearly_exact = winner.train_loss < policy_.exact_winner_share * current_.train_loss ||
                                 winner.score < policy_.nearly_exact_score;
    const int rounds = is_nearly_exact ? policy_.exact_winner_rounds : policy_.winner_rounds;
    return optimised(std::move(winner.state), {rounds, tolerance()}, runner);
  }

  /// Refits the best model on more rows.
  void move_to(Block rows, int rounds, double tolerance, const Runner& runner) {
    const double growth = real(rows.size) / real(std::exchange(rows_, rows).size);
    best_ = current_ = optimised(best_.state, {rounds, tolerance, growth}, runner);
  }

  StepKind grow(const Runner& runner) {
    const Candidate previous = std::exchange(current_, with_new_term(runner));
    const bool is_gain = merit(current_) < merit(stop_rule_.has_given_size() ? previous : best_);
    const bool can_widen = rows_.size < std::min(task_.fold.train.size, policy_.growth_rows);
    if (!is_gain && can_widen && current_.size() <= stop_rule_.most_terms()) {
      search_rows_ *= policy_.search_widening;
      misses_ = 0;
      move_to(subsample(policy_.widening * rows_.size), policy_.widening_rounds, tolerance(), runner);
      return StepKind::widen;
    }
    consider();
    misses_ = is_gain ? 0 : misses_ + 1;
    if (!is_gain) search_rows_ = std::min(rows_.size, policy_.search_widening * search_rows_);
    decide(is_gain, previous.score);
    return StepKind::grow;
  }

  /// Ends growth if there is a reason to.
  void decide(bool was_gain, double previous_score) {
    stop_reason_ = limit();
    if (stop_reason_ == StopReason::running && stop_rule_.is_automatic()) {
      if (is_out_of_patience()) stop_reason_ = StopReason::no_gain;
      if (is_precise()) stop_reason_ = StopReason::exact_fit;
    }
    if (stop_reason_ == StopReason::running) return;
    hit_max_terms_ = best_.size() == stop_rule_.most_terms() && (stop_rule_.has_target() || !is_precise()) &&
                     stop_rule_.wants_more(best_.train_loss, current_.score, previous_score);
    // An extra term that gained nothing leaves nothing to trade.
    const bool can_prune = stop_rule_.has_given_size() ? was_gain && current_.size() > stop_rule_.most_terms()
                                                       : stop_rule_.is_automatic() && current_.size() > 1;
    phase_ = can_prune ? Phase::prune : Phase::detail;
  }

  StepKind prune(const Runner& runner) {
    FitState smaller = current_.state;
    const auto weakest =
        std::min_element(smaller.ridges.begin(), smaller.ridges.end(),
                         [](const Ridge& a, const Ridge& b) { return a.removal_cost < b.removal_cost; });
    const Block rows = rows_.head(policy_.centring_rows);
    smaller.intercept +=
        rows.mean(weakest->shape().values(rows.project(weakest->term.directions))) * weakest->term.loadings;
    smaller.ridges.erase(weakest);
    current_ = optimised(std::move(smaller), {policy_.pruning_rounds, tolerance()}, runner);
    consider();
    if (current_.size() <= 1 || current_.size() < best_.size() + (stop_rule_.has_given_size() ? 1 : 0))
      phase_ = Phase::detail;
    return StepKind::prune;
  }

  /// Adds a curve of fine detail to the best model, if there is one that clearly helps.
  bool add_detail(const Runner& runner) {
    if (!stop_rule_.is_automatic() || task_.options->projection_dim > 1 ||
        best_.size() >= stop_rule_.most_terms() || is_precise())
      return false;
    std::optional<Ridge> ridge = propose_detail(best_.state, rows_, *task_.spec, policy_, runner);
    if (!ridge) return false;
    FitState larger = best_.state;
    add_ridge(larger, std::move(*ridge), rows_.head(search_rows_), policy_, runner);
    current_ = optimised(std::move(larger), {policy_.detail_rounds, tolerance()}, runner);
    if (!(merit(current_) < policy_.detail_merit * merit(best_))) return false;
    best_ = current_;
    return true;
  }

  /// The constant that would calibrate the best model on these rows.
  Vector calibration(Block rows, const Runner& runner) const {
    if (!task_.objective.calibrates()) return Vector::Zero(rows.outputs());
    rows = rows.head(policy_.growth_rows);
    return task_.objective.calibration(rows, link_values(best_.state, rows, runner));
  }

  /// Records what the held-out rows say of the chosen model, before they are fitted.
  void release_held_rows(const Runner& runner) {
    chosen_held_loss_ = best_.held_loss;
    surprise_ = task_.criterion().surprise(best_.held_loss, held_.size, best_.corrected_loss);
    // A fitted quantile hugs its own rows, so it is moved by as much more as the held-out ones ask.
    held_shift_ = (calibration(held_, runner) - calibration(rows_, runner)) * real(held_.size) /
                  (real(held_.size) + policy_.half_calibration_rows);
    held_.size = 0;
  }

  int refit_rounds(Index rows) const {
    // Each tenfold cut in tau allows as many rounds again.
    const double persistence = 1 + std::max(std::log10(Options().tau / task_.options->tau), 0.0);
    const bool is_quick = rows > policy_.quick_refit_rows && best_.score > policy_.quick_refit_score;
    return static_cast<int>(persistence * (is_quick ? policy_.quick_refit_rounds : policy_.refit_rounds));
  }

  StepKind refit(const Runner& runner) {
    phase_ = Phase::refit;
    if (chosen_score_ == 0) chosen_score_ = best_.score;
    if (held_.size > 0) release_held_rows(runner);
    const Block all = task_.fold.final_rows();
    const bool is_last = all.size <= policy_.most_refit_growth * rows_.size;
    move_to(is_last ? all : all.head(policy_.refit_growth * rows_.size), refit_rounds(all.size),
            tolerance() / policy_.refit_tolerance_divisor, runner);
    if (!is_last ||
        (best_.last_gain >= policy_.repeated_refit_gain && ++final_refits_ < policy_.most_final_refits))
      return StepKind::refit;
    draw_posterior(best_.state, rows_, random_, runner);
    best_.state.intercept += calibration(rows_, runner) + held_shift_;
    phase_ = Phase::done;
    return StepKind::refit;
  }

  Task task_;
  const Policy& policy_;
  StopRule stop_rule_;
  Random random_;
  Index search_rows_;
  Block rows_;
  Block held_;
  double constant_loss_ = 0;
  Candidate current_;
  Candidate best_;
  StopReason stop_reason_;
  Phase phase_;
  Index misses_ = 0;
  bool hit_max_terms_ = false;
  double chosen_held_loss_ = kNaN;
  double chosen_score_ = 0;
  int final_refits_ = 0;
  Vector held_shift_ = Vector::Zero(task_.fold.train.outputs());
  double surprise_ = 1;
  std::vector<Step> history_;
};

}  // namespace

std::unique_ptr<Fitter> make_joint_fitter(const Task& task, const Runner& runner) {
  return std::make_unique<JointFitter>(task, runner);
}

}  // namespace ridgepursuit
