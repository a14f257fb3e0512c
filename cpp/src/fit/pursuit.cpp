#include "ridgepursuit/pursuit.hpp"

#include "base/random.hpp"
#include "fit/assemble.hpp"
#include "fit/check_options.hpp"
#include "fit/linear_baseline.hpp"
#include "fit/neighbor_tuning.hpp"

namespace ridgepursuit {
namespace {

Options checked(Options options, const Data& data) {
  check_data(data, options);
  check_options(options, data);
  return options;
}

/// Rows are left out for bags, and to choose a size or a band that neither the caller nor their rows do.
Split choose_split(Index rows, bool has_validation, const Options& options, const Policy& policy) {
  const bool tunes_band =
      options.local && (!options.local->epsilon || !options.local->w || options.local->init);
  const bool chooses = !has_validation && ((!options.n_terms && options.target_loss == 0) || tunes_band);
  const Index least = options.update == Update::joint ? policy.least_rows_to_hold_out
                                                      : policy.least_stagewise_rows_to_hold_out;
  if (rows < least || (options.n_bags == 1 && !chooses)) return {rows, 0, 0};
  if (options.n_bags == 1) return {rows, std::min(rows / policy.folds, policy.most_held_rows), 0};
  return {rows, rows / policy.folds,
          std::max<Index>(rows / std::max<Index>(options.n_bags, policy.folds), 1)};
}

}  // namespace

struct Pursuit::State {
  State(const Data& data, const Options& given_options, Execution given_execution)
      : options(checked(given_options, data)),
        execution(std::move(given_execution)),
        set(data, options, policy, Runner(execution)),
        spec(std::make_shared<const TermSpec>(options, set.rows(), policy)),
        split(choose_split(set.rows().size, set.validation().size > 0, options, policy)),
        loss_unit(set.objective().metric_unit(set.scaling())) {
    start_bags();
  }

  /// The finished bags, with the rows that each has never fitted.
  std::vector<Member> members() const {
    std::vector<Member> all;
    all.reserve(done.size());
    for (const Fit& fit : done) {
      all.push_back({fit.terms, fit.intercept,
                     options.n_bags > 1 ? split.left_out_rows(count(all)) : std::vector<Index>()});
    }
    return all;
  }

  Task next_task(const Runner& runner) {
    Task task{&options, &policy, spec, set.objective(),
              split.fold(count(done), options.n_bags, set.rows(), set.validation(), bag_rows, runner)};
    task.seed = Random(options.seed + done.size()).next();
    task.target_loss = options.target_loss > 0 ? options.target_loss / loss_unit : 0;
    if (options.local) task.center = set.unclipped(options.local->center);
    return task;
  }

  /// Collects a finished bag and starts the next, until one has work to do.
  void start_bags() {
    const Runner runner(execution);
    while (!fitter || fitter->finished()) {
      if (fitter) {
        done.push_back(current_fit());
        if (set.validation().size == 0)
          fall_back_to_line(done.back(), *running, set.rows(), baselines, runner);
      }
      fitter.reset();
      bag_rows.reset();
      if (count(done) == options.n_bags) return;
      const Task& task = running.emplace(next_task(runner));
      baselines = baseline_losses(task, runner);
      fitter = (options.update == Update::joint ? make_joint_fitter : make_stagewise_fitter)(task, runner);
    }
  }

  Fit current_fit() const {
    Fit fit = fitter->best();
    fit.summary.linear_loss = baselines.linear;
    fit.summary.constant_loss = baselines.constant;
    return fit;
  }

  std::vector<Fit> fits() const {
    std::vector<Fit> all = done;
    if (fitter) all.push_back(current_fit());
    return all;
  }

  Step in_user_units(Step step, Index bag) const {
    step.bag = static_cast<int>(bag);
    step.train_loss *= loss_unit;
    step.score *= loss_unit;
    return step;
  }

  Options options;
  Policy policy = Policy::current();
  Execution execution;
  TrainingSet set;
  SpecPointer spec;
  Split split;
  double loss_unit;
  std::optional<RowSource> bag_rows;
  std::optional<Task> running;
  Baselines baselines;
  std::unique_ptr<Fitter> fitter;
  std::vector<Fit> done;
};

Pursuit::Pursuit(const Data& data, const Options& options, const Execution& execution) {
  const DefaultFloatingPoint floating_point;
  state_ = std::make_unique<State>(data, options, execution);
}

Pursuit::Pursuit(Pursuit&&) noexcept = default;
Pursuit& Pursuit::operator=(Pursuit&&) noexcept = default;
Pursuit::~Pursuit() = default;

bool Pursuit::finished() const { return !state_->fitter; }

Step Pursuit::step() {
  if (finished()) throw std::logic_error("the pursuit has finished");
  const Runner runner(state_->execution);
  const Step step = state_->in_user_units(state_->fitter->step(runner), count(state_->done));
  state_->start_bags();
  return step;
}

Model Pursuit::best_model() const {
  const State& state = *state_;
  const Runner runner(state.execution);
  Ensemble data = assemble(state.fits(), state.set, state.options, state.policy, runner);
  if (state.options.neighbors && finished()) {
    data.neighbors = std::make_shared<const Neighbors>(
        tune_neighbors(data, state.members(), state.set.rows(), state.set.objective(),
                       *state.options.neighbors, state.policy, runner));
  }
  return seal(std::move(data));
}

Summary Pursuit::summary() const {
  const DefaultFloatingPoint floating_point;
  const std::vector<Fit> fits = state_->fits();
  const double share = state_->loss_unit / real(count(fits));
  Summary total;
  total.stop_reason = fits[0].summary.stop_reason;
  for (Index bag = 0; bag < count(fits); ++bag) {
    const Summary& own = fits[bag].summary;
    for (const Step& step : own.history) total.history.push_back(state_->in_user_units(step, bag));
    total.held_out_loss += share * own.held_out_loss;
    total.linear_loss += share * own.linear_loss;
    total.constant_loss += share * own.constant_loss;
    total.hit_max_terms = total.hit_max_terms || own.hit_max_terms;
    total.hit_max_iterations = total.hit_max_iterations || own.hit_max_iterations;
    total.epsilon = own.epsilon;
    total.w = own.w;
    total.thin_bands += own.thin_bands;
    total.thinnest_band = own.thinnest_band;
  }
  return total;
}

Model fit(const Data& data, const Options& options, const Execution& execution,
          const std::function<void(const Step&)>& progress) {
  Pursuit pursuit(data, options, execution);
  while (!pursuit.finished()) {
    const Step step = pursuit.step();
    if (progress) progress(step);
  }
  return pursuit.best_model();
}

}  // namespace ridgepursuit
