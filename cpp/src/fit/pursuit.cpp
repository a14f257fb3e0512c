#include "ridgepursuit/pursuit.hpp"

#include "fit/neighbor_tuning.hpp"
#include "fit/assemble.hpp"
#include "fit/linear_baseline.hpp"
#include "fit/check_options.hpp"
#include "base/memory.hpp"

namespace ridgepursuit {
namespace {

/// Fewer rows than this cannot spare any.
constexpr Index kLeastRowsToHoldOut = 25;
constexpr Index kMostHeldRows = 16384;

RowSource checked_sample(const Data& data, const Options& options, const Loss& loss,
                      const Execution& execution) {
  check_data(data, loss);
  check_options(options, data);
  keep_freed_memory();
  const bool has_init = options.local && options.local->init;
  // Sigmoids are bounded, so only wild and absurd values are clipped, and a sigmoid fit stays an ordinary
  // network.
  return {data,
          loss,
          options.family == Family::sigmoid ? 1e30 : kMargin,
          has_init ? &options.local->init->data().scaling : nullptr,
          options.seed,
          Runner(execution)};
}

}  // namespace

struct Pursuit::State {
  State(const Data& data, Options given_options, Execution given_execution)
      : options(std::move(given_options)),
        execution(std::move(given_execution)),
        loss(options.loss, options.quantile, data.y.cols),
        sample(checked_sample(data, options, loss, execution)),
        spec(options, sample) {
    const Scaling& scaling = sample.scaling;
    const Array units =
        loss.link() == Link::log ? Array(scaling.y_center.array().exp()) : Array(scaling.y_scale);
    loss_unit = units.pow(loss.metric_power()).mean();
    start_bags();
  }

  Index rotation() const { return std::max<Index>(sample.training_rows / std::max(options.n_bags, 5), 1); }

  /// The finished bags, with the rows that each held out, where those now are.
  std::vector<Member> members() const {
    const Index n = sample.training_rows;
    std::vector<Member> all;
    for (const Fit& fit : done) {
      const Index turned = (count(done) - 1 - count(all)) * rotation() % n;
      Member& member = all.emplace_back(Member{fit.terms, fit.intercept});
      for (Index i = n - bag_fold; i < n; ++i) member.unseen.push_back((i + n - turned) % n);
    }
    return all;
  }

  /// Each bag holds out the last fold of the sample, which is rotated between bags.
  Task next_task(const Runner& runner) {
    const Block rows = sample.training();
    Task task{&options, &spec, loss, rows, sample.validation()};
    task.seed = Random(options.seed + done.size()).next();
    task.target_loss = options.target_loss > 0 ? options.target_loss / loss_unit : 0;
    const bool is_tuned =
        options.local && (!options.local->epsilon || !options.local->w || options.local->init);
    const bool needs_rows =
        task.held.size == 0 && ((!options.n_terms && options.target_loss == 0) || is_tuned);
    const Index least = options.update == Update::joint ? kLeastRowsToHoldOut : 5;
    if (rows.size < least || (options.n_bags == 1 && !needs_rows)) return task;
    const Index fold = options.n_bags == 1 ? std::min<Index>(rows.size / 5, kMostHeldRows) : rows.size / 5;
    if (!done.empty()) sample.rotate(rotation(), runner);
    task.train.size -= fold;
    if (task.held.size == 0) task.held = rows.slice(task.train.size, fold);
    task.refit = options.n_bags == 1;
    bag_fold = task.refit ? 0 : fold;
    return task;
  }

  /// Collects a finished bag and starts the next, until one has work to do.
  void start_bags() {
    const Runner runner(execution);
    while (!fitter || fitter->finished()) {
      if (fitter) fall_back_to_line(done.emplace_back(current_fit()), *running, baselines, runner);
      fitter.reset();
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
  Execution execution;
  Loss loss;
  RowSource sample;
  TermSpec spec;
  double loss_unit = 1;
  Index bag_fold = 0;
  std::optional<Task> running;
  Baselines baselines;
  std::unique_ptr<Fitter> fitter;
  std::vector<Fit> done;
};

Pursuit::Pursuit(const Data& data, const Options& options, const Execution& execution)
    : state_(std::make_unique<State>(data, options, execution)) {}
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
  Ensemble data = assemble(state.fits(), state.sample, state.options, state.loss, state.execution);
  if (state.options.neighbors && finished()) {
    data.neighbors = std::make_shared<const Neighbors>(tune_neighbors(
        data, state.members(), state.sample, state.loss, *state.options.neighbors, Runner(state.execution)));
  }
  return seal(std::move(data));
}

Summary Pursuit::summary() const {
  const std::vector<Fit> fits = state_->fits();
  const double share = state_->loss_unit / real(count(fits));
  Summary total;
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
