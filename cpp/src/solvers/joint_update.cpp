#include "solvers/joint_update.hpp"

#include "solvers/joint_problem.hpp"
#include "solvers/knots.hpp"
#include "solvers/levenberg_marquardt.hpp"
#include "solvers/support.hpp"

namespace ridgepursuit {
namespace {

/// Beyond this many parameters a dense Hessian is too slow, and terms are optimised in groups.
constexpr Index kDenseParameters = 800;

/// The first ridge of each group, newest group first, after the ridge count.
/// A direction counts as having at most `most_inputs`.
std::vector<Index> group_bounds(const Expansion& expansion, Index most_inputs) {
  std::vector<Index> bounds{count(expansion.ridges)};
  for (Index m = bounds[0] - 1, size = 0; m >= 0; --m) {
    const Ridge& ridge = expansion.ridges[m];
    const Index parameters = std::min(count(ridge.support), most_inputs) * ridge.term.dims() +
                             ridge.shape().coefficients().size() + ridge.term.loadings.size();
    if (size > 0 && size + parameters > kDenseParameters) {
      bounds.push_back(m + 1);
      size = 0;
    }
    size += parameters;
  }
  bounds.push_back(0);
  return bounds;
}

/// Ridges [begin, end) as a problem, with the others fixed.
JointProblem group_problem(const Expansion& expansion, Index begin, Index end, Rows rows,
                           const Dictionary& dictionary, const Runner& runner) {
  Expansion group{expansion.loss, expansion.intercept, {}, expansion.dispersion, {}, expansion.rare_rows};
  std::vector<Term> fixed;
  for (Index m = 0; m < count(expansion.ridges); ++m) {
    if (m >= begin && m < end) {
      group.ridges.push_back(expansion.ridges[m]);
    } else {
      fixed.push_back(expansion.ridges[m].term);
    }
  }
  Matrix offset = fixed.empty() ? Matrix() : sum_terms(fixed, rows.z(), rows.y().cols(), runner);
  return {std::move(group), rows, std::move(offset), dictionary, runner};
}

void merge_group(Expansion& expansion, const Expansion& group, Index begin) {
  std::copy(group.ridges.begin(), group.ridges.end(), expansion.ridges.begin() + begin);
  expansion.intercept = group.intercept;
  expansion.dispersion = group.dispersion;
  expansion.rare_rows = group.rare_rows;
}

/// Lets the loss, and the supports and knots of the ridges from `first` on, follow the fit. Returns whether
/// anything changed.
bool adapt(Expansion& expansion, Index first, Rows rows, bool with_knots, double growth,
           const Dictionary& dictionary, const Runner& runner) {
  const Rows some = rows.head(Loss::kAdaptRows);
  if (expansion.loss.adapts())
    expansion.loss.adapt(some.y(), link_values(expansion, some, runner), some.weights());
  std::atomic<bool> changed{expansion.loss.adapts()};
  for (Index m = first; m < count(expansion.ridges); ++m) {
    if (revise_support(expansion.ridges[m], dictionary, expansion.is_nearly_exact())) changed = true;
  }
  const Index ridges = with_knots ? count(expansion.ridges) - first : 0;
  runner.for_each(ridges, 10 * real(some.size * ridges), [&](Index m) {
    if (adapt_knots(expansion.ridges[first + m], rows, growth, runner)) changed = true;
  });
  return changed;
}

}  // namespace

Outcome update_jointly(Expansion& expansion, Rows rows, const Effort& effort, const Dictionary& dictionary,
                       const Runner& runner) {
  Damping damping(1e-2);
  std::optional<JointProblem> problem;
  Outcome outcome;
  const bool is_settled = !effort.is_trial;
  const Index ridges = count(expansion.ridges);
  // A trial holds the older terms still. Atoms, and the late terms of a nearly exact fit, gain only as the
  // others move.
  const bool moves_all =
      is_settled || dictionary.has_atoms() || (rows.size < 2000 && expansion.dispersion < 0.02);
  for (int round = 0, converged = 0; converged == 0 && round < effort.rounds; ++round) {
    const bool changed = adapt(expansion, moves_all ? 0 : ridges - 1, rows, round % 2 == (is_settled ? 0 : 1),
                               round == 0 ? effort.growth : 1, dictionary, runner);
    const std::vector<Index> bounds =
        moves_all ? group_bounds(expansion, StepSpace::kMostInputs) : std::vector<Index>{ridges, ridges - 1};
    const double dispersion = expansion.dispersion;
    outcome.last_gain = 0;
    for (Index g = 1; g < count(bounds); ++g) {
      if (!problem || changed || bounds.size() > 2) {
        problem.emplace(group_problem(expansion, bounds[g], bounds[g - 1], rows, dictionary, runner));
      }
      const double before = problem->objective();
      minimise(*problem, {2, effort.tolerance, 6}, damping);
      outcome.last_gain += before > 0 ? 1 - problem->objective() / before : 0;
      converged = static_cast<int>((round > 0 || is_settled) && outcome.last_gain < effort.tolerance);
      problem->update_evidence(expansion.freedom() - problem->expansion().freedom());
      merge_group(expansion, problem->expansion(), bounds[g]);
    }
    // An exact fit's priors fade with its dispersion, and it is not done until they have.
    if (expansion.dispersion < dispersion / 2) converged = 0;
  }
  outcome.deviance = problem->deviance();
  return outcome;
}

void draw_posterior(Expansion& expansion, Rows rows, const Dictionary& dictionary, Random& random,
                    const Runner& runner) {
  const std::vector<Index> bounds = group_bounds(expansion, kMaxInputs);
  for (Index g = 1; g < count(bounds); ++g) {
    JointProblem problem = group_problem(expansion, bounds[g], bounds[g - 1], rows, dictionary, runner);
    problem.draw_posterior(random);
    merge_group(expansion, problem.expansion(), bounds[g]);
    expansion.intercept_draws = problem.expansion().intercept_draws;
  }
}

}  // namespace ridgepursuit
