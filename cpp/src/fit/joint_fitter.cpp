#include <utility>

#include "propose/detail_ridge.hpp"
#include "fit/fitter.hpp"
#include "propose/new_ridge.hpp"
#include "select/scoring.hpp"

namespace ridgepursuit {
namespace {

/// Terms are chosen on at most this many rows; the final refit uses all.
constexpr Index kGrowthRows = 1 << 17;
constexpr Index kScoringRows = 16384;
/// A standardised squared error below this needs no more terms.
constexpr double kPreciseEnough = 1e-9;

/// Grows past the best size on a subsample that widens whenever a step finds nothing, prunes back,
/// and refits the best model on all rows.
class JointFitter : public Fitter {
 public:
  JointFitter(const Task& task, const Runner& runner)
      : task_(task),
        random_(task.seed),
        search_rows_(search_rows(task.train.z().cols())),
        rows_(subsample(2 * search_rows_)),
        held_(task.held.head(kScoringRows)),
        current_(
            optimised({task.loss, task.loss.constant(task.train.y(), task.train.weights())}, {1, 1}, runner)),
        best_(current_),
        phase_(can_grow() ? Phase::grow : Phase::refit) {
    constant_loss_ = current_.train_loss;
  }

  bool finished() const override { return phase_ == Phase::done; }

  Step step(const Runner& runner) override {
    if (phase_ == Phase::grow) {
      grow(runner);
    } else if (phase_ == Phase::prune) {
      prune(runner);
    } else if (phase_ == Phase::refit || !add_detail(runner)) {
      refit(runner);
    }
    history_.push_back({0, static_cast<int>(current_.size()), current_.train_loss, current_.score});
    return history_.back();
  }

  Fit best() const override {
    Fit fit{best_.state.terms(), best_.state.intercept, best_.state.intercept_draws};
    fit.summary.history = history_;
    fit.summary.held_out_loss = held_.size > 0 ? best_.held_loss : chosen_held_loss_;
    fit.summary.hit_max_terms = hit_max_terms_;
    fit.summary.hit_max_iterations = best_.last_gain > 0.25 && !is_precise();
    fit.optimism = best_.train_loss > 0 ? best_.corrected_loss * surprise_ / best_.train_loss : 1;
    fit.score = chosen_score_;
    return fit;
  }

 private:
  enum class Phase : std::uint8_t { grow, prune, detail, refit, done };

  bool is_sized() const { return task_.options->n_terms.has_value(); }
  bool is_precise() const { return task_.loss.as_squared(best_.train_loss) < kPreciseEnough; }
  /// A fit of a given size grows past it too.
  Index size_limit() const { return task_.max_terms() + (is_sized() && task_.max_terms() > 0 ? 1 : 0); }
  bool can_grow() const {
    const double enough = std::max(task_.target_loss, negligible_loss(task_.loss));
    return current_.size() < size_limit() && current_.train_loss > enough && rows_.size > 2;
  }
  /// A subsample of nearly all rows saves too little.
  Block subsample(Index rows) const {
    return task_.train.head(3 * rows > 2 * task_.train.size ? task_.train.size : rows);
  }
  /// Small or nearly exact fits are cheap to retry, and they and long ones often gain after a few misses.
  Index patience() const {
    return best_.score < 3e-3 && rows_.size < 2000 ? 6 : (rows_.size > 300 ? 2 : 3) + best_.size() / 12;
  }

  Scored optimised(FitState state, const Effort& effort, const Runner& runner) const {
    const Outcome outcome = update_jointly(state, rows_, effort, *task_.spec, runner);
    const bool is_callers = !task_.refit && task_.options->n_bags == 1;
    return score_expansion(std::move(state), outcome, rows_, held_, is_callers, constant_loss_, runner);
  }

  /// Each extra term must cut the score by a small share, which grows with the size as the cost of a step
  /// does.
  static double merit(const Scored& scored) {
    return scored.score * std::exp(real(scored.size()) * (0.002 + 0.0003 * real(scored.size())));
  }

  /// Keeps the current model if it is the best so far.
  void consider() {
    const bool is_nearer =
        current_.size() > best_.size() || (current_.size() == best_.size() && current_.score < best_.score);
    const bool by_size = is_sized() || task_.target_loss > 0;
    if (by_size ? current_.size() <= task_.max_terms() && is_nearer : merit(current_) < merit(best_))
      best_ = current_;
  }

  /// The proposed ridges race for two rounds, and all terms then adjust to the winner.
  Scored with_new_term(const Runner& runner) {
    // Terms that only make up a given number are not worth a thorough search.
    const bool is_filler = misses_ >= patience();
    const Block searched = rows_.head(is_filler ? 2000 : search_rows_);
    std::vector<Ridge> ridges =
        propose_ridges(current_.state, searched, *task_.spec, task_.options->projection_dim,
                       task_.tolerance(is_filler ? 1 : 1 + 2 * misses_), random_, runner);
    std::vector<Scored> trials(ridges.size(), current_);
    // With many rows, each trial keeps all threads busy by itself.
    runner.for_each(count(ridges), rows_.size > 20000 ? 0 : kInfinity, [&](Index k) {
      add_ridge(trials[k].state, std::move(ridges[k]), searched, runner);
      trials[k] = optimised(std::move(trials[k].state), {2, tolerance(), 1, true}, runner);
    });
    Scored& winner = *std::min_element(trials.begin(), trials.end(),
                                       [](const Scored& a, const Scored& b) { return a.score < b.score; });
    const bool is_nearly_exact = winner.train_loss < 1e-3 * current_.train_loss || winner.score < 3e-3;
    return optimised(std::move(winner.state), {is_nearly_exact ? 8 : 3, tolerance()}, runner);
  }

  double tolerance() const { return 1.5 * task_.options->tau; }

  /// Refits the best model on more rows.
  void move_to(Block rows, int rounds, double tolerance, const Runner& runner) {
    const double growth = real(rows.size) / real(std::exchange(rows_, rows).size);
    best_ = current_ = optimised(best_.state, {rounds, tolerance, growth}, runner);
  }

  void grow(const Runner& runner) {
    const Scored previous = std::exchange(current_, with_new_term(runner));
    const bool is_gain = merit(current_) < merit(is_sized() ? previous : best_);
    if (!is_gain && rows_.size < std::min(task_.train.size, kGrowthRows) &&
        current_.size() <= task_.max_terms()) {
      search_rows_ *= 2;
      misses_ = 0;
      return move_to(subsample(4 * rows_.size), 4, tolerance(), runner);
    }
    consider();
    misses_ = is_gain ? 0 : misses_ + 1;
    if (!is_gain) search_rows_ = std::min(rows_.size, 2 * search_rows_);
    if (can_grow() && (is_sized() || task_.target_loss > 0 || (misses_ < patience() && !is_precise())))
      return;
    const bool wants_more = task_.target_loss > 0 ? best_.train_loss > task_.target_loss
                                                  : current_.score < 0.97 * previous.score && !is_precise();
    hit_max_terms_ = !is_sized() && best_.size() == size_limit() && wants_more;
    // An extra term that gained nothing leaves nothing to trade.
    const bool can_prune = is_sized() ? is_gain && current_.size() > task_.max_terms()
                                      : task_.target_loss == 0 && current_.size() > 1;
    phase_ = can_prune ? Phase::prune : Phase::detail;
  }

  void prune(const Runner& runner) {
    FitState smaller = current_.state;
    const auto weakest =
        std::min_element(smaller.ridges.begin(), smaller.ridges.end(),
                         [](const Ridge& a, const Ridge& b) { return a.removal_cost < b.removal_cost; });
    const Block rows = rows_.head(2048);
    smaller.intercept += rows.mean(weakest->shape().values(product(rows.z(), weakest->term.directions))) *
                         weakest->term.loadings;
    smaller.ridges.erase(weakest);
    current_ = optimised(std::move(smaller), {1, tolerance()}, runner);
    consider();
    if (current_.size() <= 1 || current_.size() < best_.size() + (is_sized() ? 1 : 0)) phase_ = Phase::detail;
  }

  /// Adds a curve of fine detail to the best model, if there is one that clearly helps.
  bool add_detail(const Runner& runner) {
    phase_ = Phase::refit;
    if (is_sized() || task_.target_loss > 0 || task_.options->projection_dim > 1 ||
        best_.size() >= size_limit() || is_precise())
      return false;
    std::optional<Ridge> ridge = propose_detail(best_.state, rows_, *task_.spec, runner);
    if (!ridge) return false;
    FitState larger = best_.state;
    add_ridge(larger, std::move(*ridge), rows_.head(search_rows_), runner);
    current_ = optimised(std::move(larger), {3, tolerance()}, runner);
    if (!(merit(current_) < 0.995 * merit(best_))) return false;
    best_ = current_;
    phase_ = Phase::detail;
    return true;
  }

  /// The constant that would give the best model its quantile's coverage on these rows; zero for other
  /// losses.
  Vector asked_shift(Block rows, const Runner& runner) const {
    if (task_.loss.kind() != LossKind::quantile) return Vector::Zero(rows.y().cols());
    rows = rows.head(kGrowthRows);
    return task_.loss.constant(rows.y() - link_values(best_.state, rows, runner), rows.weights());
  }

  void refit(const Runner& runner) {
    if (chosen_score_ == 0) chosen_score_ = best_.score;
    if (held_.size > 0) {
      chosen_held_loss_ = best_.held_loss;
      const double trust = real(held_.size) / (real(held_.size) + 50);
      if (best_.corrected_loss > 0 && best_.held_loss > 0)
        surprise_ = std::pow(best_.held_loss / best_.corrected_loss, trust);
      // A fitted quantile hugs its own rows, so it is moved by as much more as the held-out ones ask.
      quantile_shift_ =
          (asked_shift(held_, runner) - asked_shift(rows_, runner)) * real(held_.size) / real(held_.size + 5);
      held_.size = 0;
    }
    const Block all = task_.final_rows();
    const bool is_last = all.size <= 32 * rows_.size;
    // Many rows pin the parameters down quickly. Each tenfold cut in tau allows as many rounds again.
    const double persistence = 1 + std::max(std::log10(Options().tau / task_.options->tau), 0.0);
    const int rounds = static_cast<int>(persistence * (all.size > 20000 && best_.score > 1e-4 ? 3 : 12));
    move_to(all.head(is_last ? all.size : 8 * rows_.size), rounds, tolerance() / 3, runner);
    if (!is_last || (best_.last_gain >= 0.1 && ++final_refits_ < 4)) return;
    draw_posterior(best_.state, rows_, *task_.spec, random_, runner);
    best_.state.intercept += asked_shift(rows_, runner) + quantile_shift_;
    phase_ = Phase::done;
  }

  Task task_;
  Random random_;
  Index search_rows_;
  Block rows_;
  Block held_;
  double constant_loss_ = 0;
  Scored current_;
  Scored best_;
  Phase phase_;
  Index misses_ = 0;
  bool hit_max_terms_ = false;
  double chosen_held_loss_ = kNaN;
  double chosen_score_ = 0;
  int final_refits_ = 0;
  Vector quantile_shift_ = Vector::Zero(task_.train.y().cols());
  /// How far the held-out loss exceeded the corrected training loss.
  double surprise_ = 1;
  std::vector<Step> history_;
};

}  // namespace

std::unique_ptr<Fitter> make_joint_fitter(const Task& task, const Runner& runner) {
  return std::make_unique<JointFitter>(task, runner);
}

}  // namespace ridgepursuit
