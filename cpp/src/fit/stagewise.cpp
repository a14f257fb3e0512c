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

BandErrors Stagewise::apply_safely(Term& term, Matrix& sum, const Runner& runner) const {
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
  const int halvings = task_.objective.step_halvings();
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
    if (!is_safe) continue;
    sum = std::move(next);
    return errors;
  }
}

Step Stagewise::step(const Runner& runner) {
  const double tolerance = task_.tolerance(steps() + 1);
  if (task_.objective.adapts()) task_.objective.adapt(rows_.y(), link(sum_), rows_.weights());
  const Target all = target(sum_, runner);
  runner.poll();
  Proposal best = search_->find(all.head(search_rows_), tolerance, random_, runner).front();
  // A gain that noise could give means that the search needs more rows.
  while (search_rows_ < std::min(rows_.size, policy().most_stagewise_search_rows) &&
         (1 - best.criterion) * real(search_rows_) <
             policy().noise_gain_rows + policy().noise_gain_rows_per_input * real(rows_.inputs())) {
    search_rows_ *= policy().widening;
    best = search_->find(all.head(search_rows_), tolerance, random_, runner).front();
  }
  if (search_rows_ < rows_.size) best = search_->refine(all, std::move(best), tolerance, runner);
  Term term = search_->freeze(all, best, runner);
  const BandErrors errors = apply_safely(term, sum_, runner);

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
  Matrix sum = sum_.topRows(rows_.size > 2 * policy().swept_rows ? policy().swept_rows : rows_.size);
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
