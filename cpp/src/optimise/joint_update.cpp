#include "optimise/joint_update.hpp"

#include "optimise/cancelling.hpp"
#include "optimise/input_selection.hpp"
#include "optimise/joint_problem.hpp"
#include "optimise/knots.hpp"
#include "optimise/levenberg_marquardt.hpp"

namespace ridgepursuit {
namespace {

/// The first ridge of each group, newest group first, after the ridge count.
/// A direction counts as having at most `most_inputs`.
std::vector<Index> group_bounds(const FitState& state, Index most_inputs) {
  // Several outputs make J'J dearer, and smaller groups repay more.
  const Index most = state.policy->most_dense_parameters / (state.objective.mixes() > 2 ? 2 : 1);
  std::vector<Index> bounds{count(state.ridges)};
  for (Index m = bounds[0] - 1, size = 0; m >= 0; --m) {
    const Ridge& ridge = state.ridges[m];
    const Index parameters = std::min(count(ridge.support), most_inputs) * ridge.term.dims() +
                             ridge.shape().coefficients().size() + ridge.term.loadings.size();
    if (size > 0 && size + parameters > most) {
      bounds.push_back(m + 1);
      size = 0;
    }
    size += parameters;
  }
  bounds.push_back(0);
  return bounds;
}

/// Ridges [begin, end) as a problem, with the others fixed.
JointProblem group_problem(const FitState& state, Index begin, Index end, Block rows, const Runner& runner) {
  FitState group{state.objective, state.policy, state.intercept, {}, state.dispersion, {}, state.rare_rows};
  std::vector<Term> fixed;
  for (Index m = 0; m < count(state.ridges); ++m) {
    if (m >= begin && m < end) {
      group.ridges.push_back(state.ridges[m]);
    } else {
      fixed.push_back(state.ridges[m].term);
    }
  }
  Matrix offset = fixed.empty() ? Matrix() : sum_terms(fixed, rows, runner);
  return {std::move(group), rows, std::move(offset), runner};
}

void merge_group(FitState& state, const FitState& group, Index begin) {
  std::copy(group.ridges.begin(), group.ridges.end(), state.ridges.begin() + begin);
  state.intercept = group.intercept;
  state.dispersion = group.dispersion;
  state.rare_rows = group.rare_rows;
}

/// Lets the loss, and the supports and knots of the ridges from `first` on, follow the fit. Returns whether
/// anything changed.
bool adapt(FitState& state, Index first, Block rows, bool with_knots, const Runner& runner) {
  const Block some = rows.head(Loss::kAdaptRows);
  if (state.objective.adapts())
    state.objective.adapt(some.y(), link_values(state, some, runner), some.weights());
  std::atomic<bool> changed{state.objective.adapts()};
  for (Index m = first; m < count(state.ridges); ++m) {
    if (revise_support(state.ridges[m], state.is_nearly_exact())) changed = true;
  }
  const Index ridges = with_knots ? count(state.ridges) - first : 0;
  runner.for_each(ridges, 10 * real(some.size * ridges), [&](Index m) {
    if (adapt_knots(state.ridges[first + m], rows, runner)) changed = true;
  });
  return changed;
}

}  // namespace

Outcome update_jointly(FitState& state, Block rows, const Effort& effort, const Runner& runner) {
  const SolverPolicy& policy = *state.policy;
  Damping damping(policy.first_damping);
  std::optional<JointProblem> problem;
  Outcome outcome;
  const bool is_settled = !effort.is_trial;
  const Index ridges = count(state.ridges);
  // A trial holds the older terms still. Atoms, and the late terms of a nearly exact fit, gain only as the
  // others move.
  const bool moves_all = is_settled || state.ridges.back().shape().is_atom() ||
                         (rows.size < policy.small_sample_rows && state.is_nearly_exact());
  for (int round = 0, converged = 0;; ++round) {
    const bool is_over = converged != 0 || round >= effort.rounds;
    // No model is left to be scored with curves that cancel.
    const bool cancels =
        is_settled && (round == 0 || is_over) && price_cancelling(state, rows, round == 0, runner);
    if (is_over && !cancels) break;
    const bool changed =
        adapt(state, moves_all ? 0 : ridges - 1, rows, round % 2 == (is_settled ? 0 : 1), runner);
    const std::vector<Index> bounds =
        moves_all ? group_bounds(state, policy.most_exact_inputs) : std::vector<Index>{ridges, ridges - 1};
    const double dispersion = state.dispersion;
    outcome.last_gain = 0;
    for (Index g = 1; g < count(bounds); ++g) {
      if (!problem || changed || cancels || bounds.size() > 2) {
        problem.emplace(group_problem(state, bounds[g], bounds[g - 1], rows, runner));
      }
      const double before = problem->objective();
      minimise(*problem, {policy.steps_per_round, effort.tolerance, policy.most_failed_steps}, damping);
      outcome.last_gain += before > 0 ? 1 - problem->objective() / before : 0;
      converged = static_cast<int>((round > 0 || is_settled) && outcome.last_gain < effort.tolerance);
      problem->update_evidence(state.freedom() - problem->state().freedom());
      merge_group(state, problem->state(), bounds[g]);
    }

    // An exact fit's priors fade with its dispersion, so rounds go on while that halves.
    if (state.dispersion < dispersion / 2) converged = 0;
  }
  outcome.deviance = problem->deviance();
  return outcome;
}

void draw_posterior(FitState& state, Block rows, Random& random, const Runner& runner) {
  const std::vector<Index> bounds = group_bounds(state, kMaxInputs);
  for (Index g = 1; g < count(bounds); ++g) {
    JointProblem problem = group_problem(state, bounds[g], bounds[g - 1], rows, runner);
    problem.draw_posterior(random);
    merge_group(state, problem.state(), bounds[g]);
    state.intercept_draws = problem.state().intercept_draws;
  }
}

}  // namespace ridgepursuit
