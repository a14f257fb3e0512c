#include "ridgepursuit/pursuit.hpp"

#include "fit/assemble.hpp"
#include "fit/bags.hpp"
#include "fit/check_options.hpp"
#include "fit/early_stop.hpp"
#include "fit/fit_kriging.hpp"
#include "fit/hard_bands.hpp"

namespace ridgepursuit {
namespace {

Options checked(Options options, const Data& data) {
  check_data(data, options);
  check_options(options, data);
  return options;
}

/// Sets the total's scores to the means over the bags, in units of `loss_unit`.
void average_scores(Summary& total, const std::vector<BagResult>& bags, double loss_unit, Index rows) {
  const auto mean = [&](double Summary::* field) {
    double sum = 0;
    for (const BagResult& bag : bags) sum += bag.summary.*field;
    return sum / real(count(bags));
  };
  for (double Summary::* loss : {&Summary::held_out_loss, &Summary::linear_loss, &Summary::constant_loss})
    total.*loss = loss_unit * mean(loss);
  // Bags that hold out different rows make the error smaller.
  const Index each = total.held_out_rows;
  if (total.hold_out != HoldOut::validation) total.held_out_rows = std::min(each * count(bags), rows);
  const double shrinkage = std::sqrt(real(each) / real(total.held_out_rows));
  total.held_out_error = loss_unit * shrinkage * mean(&Summary::held_out_error);
  total.explained_error = shrinkage * mean(&Summary::explained_error);
}

}  // namespace

struct Pursuit::State {
  State(const Data& data, const Options& given_options, Execution given_execution)
      : options(checked(given_options, data)),
        execution(std::move(given_execution)),
        set(data, options, policy, Runner(execution)),
        tried(first_try(options, policy)),
        bags(set, tried, policy, Runner(execution)) {
    correct_if_finished();
  }

  void correct_if_finished() {
    if (!options.neighbors || !bags.finished()) return;
    const Runner runner(execution);
    const std::vector<BagResult> results = bags.results(runner);
    Ensemble data = assemble(results, set, options, policy, runner);
    if (options.neighbors->w) {
      data.neighbors = std::make_shared<const Neighbors>(
          fit_hard_bands(data, results, set, *options.neighbors, policy, runner));
    } else {
      KrigingFit fit = fit_kriging(data, results, set, options, policy, runner);
      if (tried.max_terms < options.max_terms &&
          should_try_more_terms(results, tried.max_terms, fit.gain.loss_ratio, policy)) {
        tried.max_terms = std::min(2 * tried.max_terms, options.max_terms);
        bags = Bags(set, tried, policy, runner);
        return;
      }
      data.kriging = std::make_shared<const Kriging>(std::move(fit.kriging));
      gain = fit.gain;
    }
    corrected = seal(std::move(data));
  }

  Step in_user_units(Step step) const {
    step.train_loss *= set.objective().metric_unit();
    step.score *= set.objective().metric_unit();
    return step;
  }

  Options options;
  Policy policy = Policy::current();
  Execution execution;
  TrainingSet set;
  Options tried;
  Bags bags;
  std::optional<Model> corrected;
  CorrectionGain gain;
};

Pursuit::Pursuit(const Data& data, const Options& options, const Execution& execution) {
  const DefaultFloatingPoint floating_point;
  state_ = std::make_unique<State>(data, options, execution);
}

Pursuit::Pursuit(Pursuit&&) noexcept = default;
Pursuit& Pursuit::operator=(Pursuit&&) noexcept = default;
Pursuit::~Pursuit() = default;

bool Pursuit::finished() const { return state_->bags.finished(); }

Step Pursuit::step() {
  if (finished()) throw std::logic_error("the pursuit has finished");
  const Step step = state_->in_user_units(state_->bags.step(Runner(state_->execution)));
  state_->correct_if_finished();
  return step;
}

Model Pursuit::best_model() const {
  const State& state = *state_;
  if (state.corrected) return *state.corrected;
  const Runner runner(state.execution);
  return seal(assemble(state.bags.results(runner), state.set, state.options, state.policy, runner));
}

Summary Pursuit::summary() const {
  const Runner runner(state_->execution);
  const std::vector<BagResult> bags = state_->bags.results(runner);
  Summary total = bags[0].summary;
  total.history.clear();
  for (Index bag = 0; bag < count(bags); ++bag) {
    const Summary& own = bags[bag].summary;
    for (Step step : own.history) {
      step.bag = static_cast<int>(bag);
      total.history.push_back(state_->in_user_units(step));
    }
    total.hit_max_terms = total.hit_max_terms || own.hit_max_terms;
    total.hit_max_iterations = total.hit_max_iterations || own.hit_max_iterations;
  }
  average_scores(total, bags, state_->set.objective().metric_unit(), state_->set.rows().size);
  if (state_->tried.max_terms < state_->options.max_terms) total.hit_max_terms = false;
  total.distinct_rows = state_->set.rows().size;
  total.corrected_loss = total.held_out_loss * state_->gain.loss_ratio;
  total.corrected_error = total.corrected_loss * state_->gain.relative_error;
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
