#include "fit/stagewise.hpp"

#include "model/ensemble.hpp"

namespace ridgepursuit {

Stagewise::Stagewise(const Task& task, Block rows, std::optional<BandRule> band, const Runner& runner)
    : task_(task),
      rows_(rows),
      band_(std::move(band)),
      search_(make_search(*task.spec,
                          {task.policy, band_, task.options->span, false, task.options->ridgelet.penalty})),
      random_(task.seed),
      intercept_(task.objective.constant(rows.y(), rows.weights())),
      search_rows_(search_rows(rows.inputs(), policy())) {
  if (band_ && task.options->local->init) {
    const Ensemble& init = task.options->local->init->data();
    intercept_ = init.intercept;
    intercept_draws_ = init.intercept_draws;
    terms_ = init.terms;
    initial_terms_ = count(terms_);
  }
  if (band_ && band_->w < 1)
    search_rows_ =
        std::max(search_rows_, static_cast<Index>(std::min(policy().band_search_rows / band_->epsilon, 1e9)));
  runner.poll();
  sum_ = sum_terms(terms_, rows, runner);
  train_loss_ = mean_of(&Loss::metric, sum_, runner);
}

double Stagewise::mean_of(RowLoss loss, const Matrix& sum, const Runner& runner) const {
  return rows_.head(sum.rows()).mean(runner, [&](Block part, Index at) {
    return (task_.objective.*loss)(part.y(), link(sum.middleRows(at, part.size)));
  });
}

Target Stagewise::target(const Matrix& sum, const Runner& runner) const {
  const Index n = sum.rows();
  const bool is_relaxed = task_.options->update == Update::relaxed;
  Target all{rows_.head(n), Vector(n), Vector(n), Vector(is_relaxed ? n : 0)};
  runner.map_parts(n, 16384, 5, [&](Index first, Index size) {
    const Target part = task_.objective.working_target(rows_.slice(first, size),
                                                       link(sum.middleRows(first, size)), Vector::Ones(1));
    all.residual.segment(first, size) = part.residual;
    all.weights.segment(first, size) = part.weights;
    if (is_relaxed) all.fitted.segment(first, size) = sum.middleRows(first, size);
    return 0;
  });
  return all;
}

Stagewise::Move Stagewise::safe_move(Term term, const Runner& runner) const {
  constexpr int kMostHalvings = 6;
  const Matrix& sum = sum_;
  const Matrix t = rows_.project(term.directions, runner);
  Matrix next(sum.rows(), 1);
  const auto measure = [&] {
    return runner.sum_parts(rows_.size, 8192, 15, [&](Index first, Index size) {
      const Block rows = rows_.slice(first, size);
      next.middleRows(first, size) = sum.middleRows(first, size);
      apply_term(term, t.middleRows(first, size), next.middleRows(first, size));
      const Vector before =
          task_.objective.deviance(rows.y(), link(sum.middleRows(first, size))).cwiseProduct(rows.weights());
      const Vector after =
          task_.objective.deviance(rows.y(), link(next.middleRows(first, size))).cwiseProduct(rows.weights());
      BandErrors part;
      for (Index i = 0; i < size; ++i) {
        const int side = term.band && !term.band->contains(t(first + i)) ? 1 : 0;
        part.before[side] += before[i];
        part.after[side] += after[i];
        part.band_rows += 1 - side;
      }
      return part;
    });
  };
  // A smoother is no projection, so even a least-squares step can raise the error; that side is dropped.
  // Other losses first try shorter steps.
  const int halvings = task_.objective.is_least_squares() ? 0 : kMostHalvings;
  for (int attempt = 0;; ++attempt) {
    const BandErrors errors = measure();
    bool is_safe = true;
    for (const int s : {0, 1}) {
      if (errors.after[s] <= errors.before[s] || attempt > halvings) continue;
      Side& side = s == 0 ? term.inside : term.band->outside;
      const double factor = attempt < halvings ? 0.5 : 0;
      side.shape.scale(factor);
      side.keep = 1 - factor * (1 - side.keep);
      is_safe = false;
    }
    if (is_safe) return {std::move(term), std::move(next), errors};
  }
}

Stagewise::Move Stagewise::reweighted_move(const Target& first, const Proposal& start, double tolerance,
                                           const Runner& runner) const {
  Move best = safe_move(search_->freeze(first, start, runner), runner);
  for (int round = 0; round < policy().most_sweeps; ++round) {
    // The working problem is taken where the step has led, and asks for the whole step again.
    Target again = target(best.sum, runner);
    again.residual += best.sum - sum_;
    again.fitted = first.fitted;
    const Proposal turned = search_->refine(again.head(search_rows_), {best.term}, tolerance, runner);
    Move next = safe_move(search_->freeze(again, turned, runner), runner);
    const double gain = criterion(best) - criterion(next);
    if (gain > 0) best = std::move(next);
    if (!(gain > tolerance)) break;
  }
  return best;
}

std::vector<Proposal> Stagewise::proposals(const Target& all, double tolerance, const Runner& runner) {
  std::vector<Proposal> found = search_->find(all.head(search_rows_), tolerance, random_, runner);
  // A gain that noise could give means that the search needs more rows.
  const double noise_gain = policy().noise_gain_factor * real(rows_.inputs() + policy().parameters_per_step);
  while (search_rows_ < std::min(rows_.size, policy().growth_rows / 2) &&
         (1 - found[0].criterion) * real(search_rows_) < noise_gain) {
    search_rows_ *= policy().widening;
    found = search_->find(all.head(search_rows_), tolerance, random_, runner);
  }
  return found;
}

Step Stagewise::step(const Runner& runner) {
  const double tolerance = task_.tolerance(steps() + 1);
  if (task_.objective.adapts()) task_.objective.adapt(rows_.y(), link(sum_), rows_.weights());
  const Target all = target(sum_, runner);
  runner.poll();
  std::vector<Proposal> found = proposals(all, tolerance, runner);
  if (search_rows_ < rows_.size) found[0] = search_->refine(all, std::move(found[0]), tolerance, runner);
  // Under other losses, the search's squared error ranks the proposals only roughly.
  std::vector<Move> moves(task_.objective.is_least_squares() ? 1 : found.size());
  runner.for_each(count(moves), kInfinity, [&](Index k) {
    moves[k] = task_.objective.is_least_squares() ? safe_move(search_->freeze(all, found[k], runner), runner)
                                                  : reweighted_move(all, found[k], tolerance, runner);
  });
  auto& [term, sum, errors] = *std::min_element(
      moves.begin(), moves.end(), [&](const Move& a, const Move& b) { return criterion(a) < criterion(b); });
  sum_ = std::move(sum);

  Step step;
  step.ratio = errors.ratio(band_ ? band_->w : 1);
  step.alpha = 1 - term.inside.keep;
  step.beta = term.band ? 1 - term.band->outside.keep : step.alpha;
  step.band_rows = errors.band_rows;
  terms_.push_back(std::move(term));
  if (task_.options->update == Update::backfit && terms_.size() > 1) backfit(tolerance, runner);
  step.n_terms = static_cast<int>(steps());
  step.train_loss = train_loss_ = mean_of(&Loss::metric, sum_, runner);
  return step;
}

double Stagewise::sweep(std::vector<Term>& terms, Matrix& sum, std::optional<double> tolerance,
                        const Runner& runner) const {
  const Block rows = rows_.head(sum.rows());
  const double before = mean_of(&Loss::deviance, sum, runner);
  double least = before;
  for (Term& term : terms) {
    // The working problem is taken at the current fit, with this term's values added back.
    Target partial = target(sum, runner);
    const Matrix values = sum_terms({term}, rows, runner);
    partial.residual += values;
    const Proposal proposal =
        tolerance ? search_->refine(partial, {term}, *tolerance, runner) : Proposal{term};
    Term revised = search_->freeze(partial, proposal, runner);
    Matrix next = sum - values + sum_terms({revised}, rows, runner);
    const double after = mean_of(&Loss::deviance, next, runner);
    if (!(after < least)) continue;
    least = after;
    term = std::move(revised);
    sum = std::move(next);
  }
  return 1 - least / before;
}

void Stagewise::backfit(double tolerance, const Runner& runner) {
  std::vector<Term> terms = terms_;
  Matrix sum = sum_.topRows(rows_.size > policy().growth_rows ? policy().growth_rows / 2 : rows_.size);
  for (int done = 0; done < policy().most_sweeps && sweep(terms, sum, policy().sweep_tolerance * tolerance,
                                                          runner) >= policy().least_sweep_gain;)
    ++done;
  if (sum.rows() < rows_.size) {
    sum = sum_terms(terms, rows_, runner);
    sweep(terms, sum, {}, runner);
    if (!(mean_of(&Loss::deviance, sum, runner) < mean_of(&Loss::deviance, sum_, runner))) return;
  }
  terms_ = std::move(terms);
  sum_ = std::move(sum);
}

}  // namespace ridgepursuit
