#include <utility>

#include "fit/fitter.hpp"
#include "fit/grower.hpp"

namespace ridgepursuit {
namespace {

/// One trial for each fold, judged together.
struct Candidate {
  std::vector<Trial> trials;
  Verdict verdict = {};
  /// Losses are means over the folds.
  double train_loss = 0;
  double score = 0;
  /// The training loss, corrected for freedom that was found by search.
  double charged_loss = 0;

  Index size() const {
    Index most = 0;
    for (const Trial& trial : trials) most = std::max(most, trial.size());
    return most;
  }
};

/// Grows a model on each fold in step, past the best size, on subsamples that widen whenever a step finds
/// nothing. Then prunes back, and refits the best model on all rows.
class JointFitter : public Fitter {
 public:
  JointFitter(const Judge& judge, const Runner& runner)
      : judge_(judge),
        task_(judge.task()),
        policy_(*task_.policy),
        stop_rule_(task_.stop_rule()),
        random_(task_.seed) {
    for (const Fold& fold : task_.folds)
      current_.trials.push_back(growers_.emplace_back(task_, fold.train, random_.next()).constant(runner));
    best_ = current_ = judged(std::move(current_.trials), runner);
    stop_reason_ = limit();
    phase_ = stop_reason_ == StopReason::running ? Phase::grow : Phase::refit;
  }

  bool finished() const override { return phase_ == Phase::done; }

  Step step(const Runner& runner) override {
    Step step;
    step.kind = advance(runner);
    step.n_terms = static_cast<int>(current_.size());
    step.train_loss = current_.train_loss;
    step.score = task_.holds_out() ? judge_.reported_loss(current_.verdict).mean
                                   : current_.train_loss * current_.trials[0].optimism;
    history_.push_back(step);
    return step;
  }

  Fit best() const override {
    const Trial& trial = best_.trials[0];
    Fit fit{trial.sum(), best_.verdict, trial.state.freedom(), trial.optimism};
    fit.summary.history = history_;
    fit.summary.stop_reason = stop_reason_;
    fit.summary.hit_max_terms = hit_max_terms_;
    fit.summary.hit_max_iterations = stop_rule_.is_far_from_converged(trial.last_gain) && !is_precise();
    return fit;
  }

 private:
  enum class Phase : std::uint8_t { grow, prune, detail, thin, refit, done };

  StepKind advance(const Runner& runner) {
    if (phase_ == Phase::grow) return grow(runner);
    if (phase_ == Phase::prune) return prune(runner);
    if (phase_ == Phase::detail && add_detail(runner)) return StepKind::detail;
    return phase_ == Phase::thin && thin(runner) ? StepKind::thin : refit(runner);
  }

  Candidate judged(std::vector<Trial> trials, const Runner& runner) const {
    Candidate candidate{std::move(trials)};
    std::vector<Sum> sums;
    double corrected = 0;
    for (const Trial& trial : candidate.trials) {
      sums.push_back(trial.sum());
      candidate.train_loss += trial.train_loss / real(count(candidate.trials));
      corrected += trial.corrected_loss / real(count(candidate.trials));
      candidate.charged_loss +=
          trial.train_loss * std::pow(trial.optimism, policy_.search_charge) / real(count(candidate.trials));
    }
    if (is_judging()) {
      candidate.verdict = judge_.verdict(std::move(sums), runner);
    } else {
      candidate.verdict = best_.verdict;
    }
    candidate.score = is_judging() ? candidate.verdict.loss : corrected;
    return candidate;
  }

  /// Makes move(grower, trial) on every fold.
  template <class Move>
  std::vector<Trial> on_each_fold(std::vector<Trial> trials, const Runner& runner, const Move& move) {
    runner.for_each(count(trials), kInfinity,
                    [&](Index k) { trials[k] = move(growers_[k], std::move(trials[k])); });
    return trials;
  }
  template <class Move>
  Candidate moved(const Candidate& from, const Runner& runner, const Move& move) {
    return judged(on_each_fold(from.trials, runner, move), runner);
  }

  bool is_judging() const { return task_.holds_out() && !is_refitted_; }
  bool is_precise() const { return stop_rule_.is_precise(task_.objective.as_squared(best_.train_loss)); }
  /// A fit of a given size grows one term past it, and then drops its weakest.
  Index spare_terms() const { return stop_rule_.has_given_size() && stop_rule_.most_terms() > 0 ? 1 : 0; }
  StopReason limit() const {
    return stop_rule_.limit(current_.size(), current_.trials[0].rows.size, current_.train_loss,
                            spare_terms());
  }
  bool is_out_of_patience() const {
    return misses_ >= stop_rule_.joint_patience(best_.trials[0].state.is_nearly_exact());
  }
  double merit(const Candidate& candidate) const {
    return task_.criterion().merit(candidate.score, candidate.size());
  }

  /// With more terms, its gain must also stand out from the noise of the held-out rows.
  bool beats(const Candidate& challenger, const Candidate& holder) const {
    if (!(merit(challenger) < merit(holder))) return false;
    if (!is_judging() || challenger.size() <= holder.size()) return true;
    // Under squared error, the training rows can also tell a lucky term from a real one.
    if (task_.objective.is_least_squares() && !task_.objective.has_several_units() &&
        challenger.charged_loss > holder.charged_loss)
      return false;
    return judge_.gain(challenger.verdict, holder.verdict).exceeds(policy_.growth_errors);
  }

  /// Keeps the current model if it is the best so far.
  void consider() {
    const bool is_nearer =
        current_.size() > best_.size() || (current_.size() == best_.size() && current_.score < best_.score);
    if (stop_rule_.is_automatic() ? beats(current_, best_)
                                  : current_.size() <= stop_rule_.most_terms() && is_nearer)
      best_ = current_;
  }

  /// A large model takes several terms at a time, so that all joint updates together cost a few of the last.
  Index terms_to_add() const {
    if (stop_rule_.has_target() || misses_ > 0) return 1;
    const Index wanted =
        1 + (current_.size() + task_.final_rows.outputs() - 1) / policy_.terms_per_extra_term;
    return std::clamp<Index>(stop_rule_.most_terms() - current_.size(), 1, wanted);
  }

  StepKind grow(const Runner& runner) {
    const Index terms = terms_to_add();
    // Terms that only make up a given number are not worth a thorough search.
    const Index thoroughness = is_out_of_patience() ? 0 : misses_;
    const Candidate previous = current_;
    current_ = moved(previous, runner, [&](Grower& grower, Trial trial) {
      return grower.grown(std::move(trial), terms, thoroughness, runner);
    });
    const bool is_gain = beats(current_, stop_rule_.has_given_size() ? previous : best_);
    if (!is_gain && growers_[0].can_widen() && current_.size() <= stop_rule_.most_terms()) {
      misses_ = 0;
      best_ = current_ = moved(best_, runner, [&](Grower& grower, Trial trial) {
        return grower.widened(std::move(trial), runner);
      });
      return StepKind::widen;
    }
    consider();
    misses_ = is_gain ? 0 : misses_ + 1;
    decide(is_gain, std::pow(current_.score / previous.score, 1 / real(terms)));
    return StepKind::grow;
  }

  /// Ends growth if there is a reason to. The last term multiplied the score by `ratio`.
  void decide(bool was_gain, double ratio) {
    stop_reason_ = limit();
    if (stop_reason_ == StopReason::running && stop_rule_.is_automatic()) {
      if (is_out_of_patience()) stop_reason_ = StopReason::no_gain;
      if (is_precise()) stop_reason_ = StopReason::exact_fit;
    }
    if (stop_reason_ == StopReason::running) return;
    hit_max_terms_ = best_.size() == stop_rule_.most_terms() && (stop_rule_.has_target() || !is_precise()) &&
                     stop_rule_.wants_more(best_.train_loss, ratio);
    // An extra term that gained nothing leaves nothing to trade.
    const bool can_prune = stop_rule_.has_given_size() ? was_gain && current_.size() > stop_rule_.most_terms()
                                                       : stop_rule_.is_automatic() && current_.size() > 1;
    phase_ = can_prune ? Phase::prune : Phase::detail;
  }

  StepKind prune(const Runner& runner) {
    current_ = moved(current_, runner,
                     [&](Grower& grower, Trial trial) { return grower.pruned(std::move(trial), runner); });
    consider();
    if (current_.size() <= 1 || current_.size() < best_.size() + spare_terms()) phase_ = Phase::detail;
    return StepKind::prune;
  }

  /// Adds a curve of fine detail to the best model, if there is one that helps.
  bool add_detail(const Runner& runner) {
    phase_ = Phase::thin;
    if (!stop_rule_.is_automatic() || task_.options->projection_dim > 1 ||
        best_.size() >= stop_rule_.most_terms() || is_precise())
      return false;
    Candidate larger{on_each_fold(best_.trials, runner, [&](Grower& grower, Trial trial) {
      return grower.detailed(std::move(trial), runner);
    })};
    if (larger.size() == best_.size()) return false;
    larger = judged(std::move(larger.trials), runner);
    if (!beats(larger, best_)) return false;
    best_ = current_ = std::move(larger);
    phase_ = Phase::detail;
    return true;
  }

  /// Drops the best model's unsupported inputs, unless that costs too much.
  bool thin(const Runner& runner) {
    phase_ = Phase::refit;
    if (!stop_rule_.is_automatic() || best_.size() == 0) return false;
    Candidate thinner = moved(
        best_, runner, [&](Grower& grower, Trial trial) { return grower.thinned(std::move(trial), runner); });
    if (!(thinner.score < (1 + policy_.most_thinning_cost) * best_.score)) return false;
    best_ = current_ = std::move(thinner);
    return true;
  }

  int refit_rounds(Index rows) const {
    // Each tenfold cut in tau allows as many rounds again.
    const double persistence = 1 + std::max(std::log10(Options().tau / task_.options->tau), 0.0);
    const bool is_quick = rows > policy_.sample_rows && !best_.trials[0].state.is_nearly_exact();
    return static_cast<int>(persistence * (is_quick ? policy_.winner_rounds : policy_.refit_rounds));
  }

  /// Refits every fold's model on these rows, and keeps the one with the least corrected loss.
  void move_to(Block rows, const Runner& runner) {
    const int rounds = refit_rounds(task_.final_rows.size);
    best_.trials = {most_promising(on_each_fold(best_.trials, runner, [&](Grower& grower, Trial trial) {
      return grower.refitted(std::move(trial), rows, rounds, runner);
    }))};
    is_refitted_ = true;
    best_.train_loss = best_.trials[0].train_loss;
    current_ = best_;
  }

  StepKind refit(const Runner& runner) {
    const Block all = task_.final_rows;
    const Index fitted = best_.trials[0].rows.size;
    // A far smaller sample is a poor start, and rounds on all rows are dear.
    const bool is_last = all.size <= policy_.most_refit_growth * fitted;
    move_to(is_last ? all : all.head(2 * policy_.widening * fitted), runner);
    Trial& trial = best_.trials[0];
    if (!is_last ||
        (stop_rule_.is_far_from_converged(trial.last_gain) && ++final_refits_ < policy_.most_final_refits))
      return StepKind::refit;
    // A target that the subsample had met may be missed on all rows.
    if (stop_reason_ == StopReason::target_loss && limit() != StopReason::target_loss) {
      decide(true, 0);
      if (stop_reason_ == StopReason::running) {
        phase_ = Phase::grow;
        return StepKind::refit;
      }
    }
    draw_posterior(trial.state, all, random_, runner);
    phase_ = Phase::done;
    return StepKind::refit;
  }

  const Judge& judge_;
  const Task& task_;
  const Policy& policy_;
  StopRule stop_rule_;
  Random random_;
  std::vector<Grower> growers_;
  Candidate current_;
  Candidate best_;
  StopReason stop_reason_ = StopReason::running;
  Phase phase_ = Phase::grow;
  Index misses_ = 0;
  bool hit_max_terms_ = false;
  /// The held-out rows may have been fitted since, and can judge nothing more.
  bool is_refitted_ = false;
  int final_refits_ = 0;
  std::vector<Step> history_;
};

}  // namespace

std::unique_ptr<Fitter> make_joint_fitter(const Judge& judge, const Runner& runner) {
  return std::make_unique<JointFitter>(judge, runner);
}

}  // namespace ridgepursuit
