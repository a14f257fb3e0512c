#include "fit/candidate.hpp"

namespace ridgepursuit {
namespace {

double mean_metric(const FitState& state, Block rows, const Runner& runner) {
  const Matrix eta = link_values(state, rows, runner);
  return rows.mean(runner, [&](Block part, Index at) {
    return state.objective.metric(part.y(), eta.middleRows(at, part.size));
  });
}

}  // namespace

Candidate optimise_and_score(FitState state, const Effort& effort, Block rows, Block held,
                             double constant_loss, const Task& task, const Runner& runner) {
  const Outcome outcome = update_jointly(state, rows, effort, runner);
  const Objective& objective = state.objective;
  const Criterion criterion = task.criterion();
  const double deviance = outcome.deviance / rows.weights().sum();
  Evidence evidence;
  evidence.train_loss = objective.adapts() ? mean_metric(state, rows.head(task.policy->growth_rows), runner)
                                           : deviance * objective.metric_per_deviance();
  evidence.responses = real(rows.size) * objective.responses();
  evidence.freedom = state.freedom();
  for (Index m = 0; m < count(state.ridges); ++m)
    evidence.searched_freedom +=
        criterion.searched_freedom(state.ridges[m].direction_freedom, rows.inputs(), m == 0);
  evidence.leverage =
      objective.leverage(state.dispersion, criterion.unused(evidence.freedom, evidence.responses), deviance);
  evidence.held_loss = held.size > 0 ? mean_metric(state, held, runner) : kNaN;
  evidence.held_rows = held.size;
  evidence.is_callers = task.fold.is_callers;
  evidence.constant_loss = constant_loss;
  return {std::move(state),    outcome.last_gain,
          evidence.train_loss, criterion.corrected_loss(evidence),
          evidence.held_loss,  criterion.score(evidence)};
}

}  // namespace ridgepursuit
