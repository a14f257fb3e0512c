#include "ridgepursuit/pursuit.hpp"

#include "fit/assemble.hpp"
#include "fit/check_options.hpp"
#include "fit/neighbor_tuning.hpp"

namespace ridgepursuit {
namespace {

Options checked(Options options, const Data& data) {
  check_data(data, options);
  check_options(options, data);
  return options;
}

std::vector<Member> members(const std::vector<BagResult>& bags) {
  std::vector<Member> all;
  all.reserve(bags.size());
  for (const BagResult& bag : bags) all.push_back({bag.sum.terms, bag.sum.intercept, bag.unseen});
  return all;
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
        set(data, options, policy, Runner(execution)) {
    start_bags();
  }

  /// Collects a finished bag and starts the next, until one has work to do.
  void start_bags() {
    const Runner runner(execution);
    while (!running || running->fitter().finished()) {
      if (running) done.push_back(running->result(runner));
      running.reset();
      if (count(done) == options.n_bags) return;
      running = std::make_unique<Bag>(set, options, policy, count(done), runner);
    }
  }

  std::vector<BagResult> bags() const {
    std::vector<BagResult> all = done;
    if (running) all.push_back(running->result(Runner(execution)));
    return all;
  }

  Step in_user_units(Step step, Index bag) const {
    step.bag = static_cast<int>(bag);
    step.train_loss *= set.objective().metric_unit();
    step.score *= set.objective().metric_unit();
    return step;
  }

  Options options;
  Policy policy = Policy::current();
  Execution execution;
  TrainingSet set;
  std::unique_ptr<Bag> running;
  std::vector<BagResult> done;
};

Pursuit::Pursuit(const Data& data, const Options& options, const Execution& execution) {
  const DefaultFloatingPoint floating_point;
  state_ = std::make_unique<State>(data, options, execution);
}

Pursuit::Pursuit(Pursuit&&) noexcept = default;
Pursuit& Pursuit::operator=(Pursuit&&) noexcept = default;
Pursuit::~Pursuit() = default;

bool Pursuit::finished() const { return !state_->running; }

Step Pursuit::step() {
  if (finished()) throw std::logic_error("the pursuit has finished");
  const Runner runner(state_->execution);
  const Step step = state_->in_user_units(state_->running->fitter().step(runner), count(state_->done));
  state_->start_bags();
  return step;
}

Model Pursuit::best_model() const {
  const State& state = *state_;
  const Runner runner(state.execution);
  Ensemble data = assemble(state.bags(), state.set, state.options, state.policy, runner);
  if (state.options.neighbors && finished()) {
    data.neighbors = std::make_shared<const Neighbors>(
        tune_neighbors(data, members(state.done), state.set.rows(), state.set.objective(),
                       *state.options.neighbors, state.policy, runner));
  }
  return seal(std::move(data));
}

Summary Pursuit::summary() const {
  const DefaultFloatingPoint floating_point;
  const std::vector<BagResult> bags = state_->bags();
  Summary total = bags[0].summary;
  total.history.clear();
  for (Index bag = 0; bag < count(bags); ++bag) {
    const Summary& own = bags[bag].summary;
    for (const Step& step : own.history) total.history.push_back(state_->in_user_units(step, bag));
    total.hit_max_terms = total.hit_max_terms || own.hit_max_terms;
    total.hit_max_iterations = total.hit_max_iterations || own.hit_max_iterations;
  }
  average_scores(total, bags, state_->set.objective().metric_unit(), state_->set.rows().size);
  total.distinct_rows = state_->set.rows().size;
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
