#include <cstdio>
#include <utility>

#include "pursuit/fitter.hpp"
#include "pursuit/new_ridge.hpp"
#include "solvers/joint_update.hpp"
#include "support/knob.hpp"

namespace ridgepursuit {
namespace {

/// Terms are chosen on at most this many rows; the final refit uses all.
constexpr Index kGrowthRows = 1 << 17;
constexpr Index kScoringRows = 16384;

/// An expansion with its losses.
struct Scored {
  Expansion expansion;
  double train_loss = 0;
  double held_loss = kNaN;
  /// The training loss inflated for the degrees of freedom, by generalised cross-validation.
  double corrected_loss = 0;
  double score = 0;
  bool converged = true;

  Index size() const { return count(expansion.ridges); }
};

/// Grows past the best size on a subsample that widens whenever a step finds nothing, prunes back,
/// and refits the best model on all rows.
class JointFitter : public Fitter {
 public:
  JointFitter(const Task& task, const Runner& runner)
      : task_(task),
        random_(task.seed),
        rows_(task.train.head(std::max<Index>(KNOB("WORK", 2) * search_rows(inputs()), 0))),
        held_(task.held.head(kScoringRows)),
        search_rows_(search_rows(inputs())),
        current_(constant_model(runner)),
        best_(current_) {
    if (4 * rows_.size > 3 * task.train.size) rows_ = task.train;
    if (rows_.size > current_rows_) best_ = current_ = constant_model(runner);
    if (!can_grow()) phase_ = Phase::refit;
  }

  bool finished() const override { return phase_ == Phase::done; }

  Step step(const Runner& runner) override {
    if (phase_ == Phase::grow) {
      grow(runner);
    } else if (phase_ == Phase::prune) {
      prune(runner);
    } else {
      refit(runner);
    }
    if (KNOB("TRACE", 0) > 0) { std::printf("ph %d rows %ld m %ld p %ld edf %.1f train %.5g held %.5g corr %.5g score %.5g best %ld conv %d\n", (int)phase_, rows_.size, current_.size(), [&]{Index p=0; for (auto& r: current_.expansion.ridges) p+=r.parameters(); return p;}(), current_.expansion.freedom(), current_.train_loss, current_.held_loss, current_.corrected_loss, current_.score, best_.size(), (int)current_.converged); std::fflush(stdout);}
    history_.push_back({0, static_cast<int>(current_.size()), current_.train_loss, current_.score});
    return history_.back();
  }

  Fit best() const override {
    Fit fit{best_.expansion.terms(), best_.expansion.intercept, best_.expansion.intercept_draws};
    fit.summary.history = history_;
    fit.summary.held_out_loss = finished() ? chosen_held_loss_ : best_.held_loss;
    fit.summary.hit_max_terms = hit_max_terms_;
    fit.summary.hit_max_iterations = !best_.converged;
    fit.optimism = best_.train_loss > 0 ? best_.corrected_loss * surprise_ / best_.train_loss : 1;
    return fit;
  }

 private:
  enum class Phase : std::uint8_t { grow, prune, refit, done };

  Index inputs() const { return task_.train.z().cols(); }
  bool is_sized() const { return task_.options->n_terms.has_value(); }
  /// A fit of a given size grows past it too.
  Index size_limit() const { return task_.max_terms() + (is_sized() && task_.max_terms() > 0 ? KNOB("EXTRA", 1) : 0); }
  bool can_grow() const {
    const double enough = std::max(task_.target_loss, negligible_loss(task_.loss));
    return current_.size() < size_limit() && current_.train_loss > enough && rows_.size > 2;
  }
  bool can_widen() const { return rows_.size < std::min(task_.train.size, kGrowthRows); }

  Scored constant_model(const Runner& runner) {
    current_rows_ = rows_.size;
    Expansion expansion{task_.loss, task_.loss.constant(task_.train.y(), task_.train.weights())};
    return optimised(std::move(expansion), {1, 1}, runner);
  }

  Scored optimised(Expansion expansion, const Effort& effort, const Runner& runner, Random* random = nullptr) const {
    const Outcome outcome = update_jointly(expansion, rows_, effort, *task_.dictionary, runner, random);
    Scored result{std::move(expansion)};
    result.converged = outcome.last_gain < 0.05;
    score(result, outcome.deviance / rows_.weights().sum(), runner);
    return result;
  }

  void score(Scored& scored, double mean_deviance, const Runner& runner) const {
    const Expansion& expansion = scored.expansion;
    const Loss& loss = expansion.loss;
    const Rows rows = rows_.head(kGrowthRows);
    scored.train_loss = loss.adapts() ? rows.mean(loss.metric(rows.y(), link_values(expansion, rows, runner))) : mean_deviance * loss.metric_per_deviance();
    const double outputs = real(rows.y().cols());
    const double observations = real(rows_.size) * (loss.link() == Link::softmax ? 1 : outputs);
    const double unused = std::max(1 - expansion.freedom() / observations, 0.02);
    // The deviance that a degree of freedom fits, relative to an observation's: 1 for squared error.
    const double deviance = mean_deviance * real(rows_.size) / observations;
    const double leverage = loss.kind() == LossKind::squared_error ? 1 : std::min(expansion.dispersion * unused / (deviance + 1e-300), loss.kind() == LossKind::log_loss ? 1e6 : 3);
    scored.corrected_loss = scored.train_loss * (1 + leverage * (1 / square(unused) - 1));
    // Searched directions fit about twice the noise that their linearisation counts.
    scored.score = scored.train_loss * (1 + leverage * (std::pow(unused, -KNOB("CHARGE", 4)) - 1));
    if (held_.size == 0) return;
    scored.held_loss = held_.mean(loss.metric(held_.y(), link_values(expansion, held_, runner)));
    const double trust = task_.options->n_bags > 1 || task_.refit ? real(held_.size) / (real(held_.size) + KNOB("TRUST", 100)) * KNOB("TMAX", 0.8) : 1;
    scored.score = std::pow(scored.held_loss, trust) * std::pow(scored.score, 1 - trust);
  }

  /// Each extra term must cut the score by a small share.
  static double merit(const Scored& scored) { return scored.score * std::pow(1 + KNOB("MINGAIN", 0.003), real(scored.size())); }

  /// Keeps the current model if it is the best so far.
  bool consider() {
    const bool better = is_sized() ? current_.size() <= task_.max_terms() &&
                                         (current_.size() > best_.size() || (current_.size() == best_.size() && current_.score < best_.score))
                                   : merit(current_) < merit(best_);
    if (better) best_ = current_;
    return better;
  }

  Scored with_new_term(const Scored& base, const Runner& runner) {
    const double tolerance = task_.tolerance(1 + misses_ * KNOB("HARDER", 2));
    std::vector<Ridge> ridges = propose_ridges(base.expansion, rows_.head(search_rows_), *task_.dictionary,
                                               task_.options->projection_dim, tolerance, random_, runner);
    const Effort effort{static_cast<int>(KNOB("ROUNDS", 4)), KNOB("TOL", 3e-3)};
    std::vector<Scored> trials(ridges.size(), base);
    runner.for_each(count(ridges), kInfinity, [&](Index k) {
      trials[k].expansion.ridges.push_back(std::move(ridges[k]));
      trials[k] = optimised(std::move(trials[k].expansion), KNOB("RACE", 2) > 0 ? Effort{(int)KNOB("RACE", 2), effort.tolerance} : effort, runner);
    });
    Scored won = *std::min_element(trials.begin(), trials.end(), [](const Scored& a, const Scored& b) { return KNOB("PICK", 0) > 0 ? a.corrected_loss < b.corrected_loss : a.score < b.score; });
    if (KNOB("RACE", 2) > 0) return optimised(won.expansion, {effort.rounds - (int)KNOB("RACE", 2), effort.tolerance, 1}, runner);
    return won;
  }

  void widen(Index rows, const Runner& runner) {
    const double before = real(rows_.size);
    rows_ = task_.train.head(3 * rows > 2 * task_.train.size ? task_.train.size : rows);
    search_rows_ *= KNOB("SGROW", 2);
    best_ = current_ = optimised(best_.expansion, {static_cast<int>(KNOB("ROUNDS", 4)), KNOB("TOL", 3e-3), real(rows_.size) / before}, runner);
    misses_ = 0;
  }

  void grow(const Runner& runner) {
    const Scored previous = std::exchange(current_, with_new_term(current_, runner));
    const bool is_gain = merit(current_) < merit(is_sized() ? previous : best_);
    if (!is_gain && can_widen() && (!is_sized() || current_.size() <= task_.max_terms())) {
      return widen(KNOB("WIDEN", 4) * rows_.size, runner);
    }
    consider();
    misses_ = is_gain ? 0 : misses_ + 1;
    if (!is_gain) search_rows_ = std::min(rows_.size, 2 * search_rows_);
    const bool is_precise = best_.score < 1e-9 && task_.loss.metric_power() == 2;
    if (can_grow() && (is_sized() || (misses_ < (rows_.size > 300 ? KNOB("PATIENCE", 2) : 3) && !is_precise))) return;
    hit_max_terms_ = !is_sized() && best_.size() == size_limit() && current_.score < 0.97 * previous.score && !is_precise;
    phase_ = current_.size() > 1 && current_.train_loss > task_.target_loss && KNOB("PRUNE", 1) > 0 ? Phase::prune : Phase::refit;
  }

  void prune(const Runner& runner) {
    Expansion smaller = current_.expansion;
    const auto weakest = std::min_element(smaller.ridges.begin(), smaller.ridges.end(),
                                          [](const Ridge& a, const Ridge& b) { return a.removal_cost < b.removal_cost; });
    const Rows rows = rows_.head(2048);
    smaller.intercept += rows.mean(weakest->shape().values(product(rows.z(), weakest->term.directions))) * weakest->term.loadings;
    smaller.ridges.erase(weakest);
    current_ = optimised(std::move(smaller), {static_cast<int>(KNOB("ROUNDS", 4)), KNOB("TOL", 3e-3)}, runner);
    consider();
    if (current_.size() <= 1 || current_.size() < best_.size() + (is_sized() ? 1 : 0)) phase_ = Phase::refit;
  }

  void refit(const Runner& runner) {
    if (held_.size > 0) {
      chosen_held_loss_ = best_.held_loss;
      const double trust = real(held_.size) / (real(held_.size) + 50);
      surprise_ = best_.corrected_loss > 0 && best_.held_loss > 0 ? std::pow(best_.held_loss / best_.corrected_loss, trust) : 1;
      held_.size = 0;
    }
    const Rows all = task_.final_rows();
    const bool is_last = all.size <= 32 * rows_.size;
    const double before = real(rows_.size);
    rows_ = all.head(is_last ? all.size : 8 * rows_.size);
    const Effort effort{rows_.size > 20000 ? static_cast<int>(KNOB("LROUNDS", 3)) : static_cast<int>(KNOB("FROUNDS", 12)), KNOB("FTOL", 1e-3), real(rows_.size) / before};
    best_ = current_ = optimised(best_.expansion, effort, runner, is_last ? &random_ : nullptr);
    if (is_last) phase_ = Phase::done;
  }

  Task task_;
  Random random_;
  Rows rows_;
  Rows held_;
  Index search_rows_;
  Index current_rows_ = 0;
  Scored current_;
  Scored best_;
  Phase phase_ = Phase::grow;
  Index misses_ = 0;
  bool hit_max_terms_ = false;
  double chosen_held_loss_ = kNaN;
  /// How far the held-out loss exceeded the corrected training loss.
  double surprise_ = 1;
  std::vector<Step> history_;
};

}  // namespace

std::unique_ptr<Fitter> make_joint_fitter(const Task& task, const Runner& runner) {
  return std::make_unique<JointFitter>(task, runner);
}

}  // namespace ridgepursuit
