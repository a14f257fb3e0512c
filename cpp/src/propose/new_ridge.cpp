#include "propose/new_ridge.hpp"

#include "base/eigenvectors.hpp"
#include "base/statistics.hpp"
#include "optimise/input_selection.hpp"
#include "optimise/knots.hpp"

namespace ridgepursuit {
namespace {

/// The mix of outputs whose residual has most linear and quadratic trend in the inputs.
Vector promising_loadings(const Matrix& pulls, Block rows, Index curved, Random& random) {
  if (pulls.cols() == 1) return Vector::Ones(1);
  const Matrix pull = rows.weights().asDiagonal() * (pulls.rowwise() - pulls.colwise().mean());
  const Matrix& whitener = geometry_of(rows).whitener;
  const Index d = rows.inputs();
  Matrix probes(d, d + curved);
  probes.leftCols(d) = whitener;
  probes.rightCols(curved) = product(whitener, random.normal(d, curved).colwise().normalized());
  Matrix features = rows.project(probes);
  features.rightCols(curved) = features.rightCols(curved).cwiseAbs2() / std::sqrt(2.0);
  const Matrix trend = cross(features, pull);
  return eigenvectors(cross(trend, trend)).rightCols<1>();
}

/// The direction, uncorrelated with `first`, along which the residual's dependence on `first` changes most.
Vector interacting_direction(const Target& target, const Vector& first, const Geometry& geometry) {
  const Array t = target.rows.project(first);
  const Array pull = target.weights.array() * target.residual.array();
  Matrix moments(t.size(), 3);
  moments.col(0) = pull;
  moments.col(1) = pull * t;
  moments.col(2) = pull * (t.square() - 1) / std::sqrt(2.0);
  Matrix directions = product(geometry.whitener, cross(geometry.whitener, target.rows.accumulate(moments)));
  directions -= product(first, cross(product(geometry.covariance(), first), directions));
  return product(directions,
                 eigenvectors(cross(directions, product(geometry.covariance(), directions))).rightCols<1>());
}

/// The directions of the few terms that matter most.
std::vector<Vector> leading_directions(const FitState& state, Index most) {
  const std::vector<Ridge>& ridges = state.ridges;
  std::vector<Vector> directions;
  for (const Index m : ascending_by(count(ridges), [&](Index k) { return -ridges[k].removal_cost; })) {
    if (count(directions) < most) directions.emplace_back(ridges[m].term.directions.col(0));
  }
  return directions;
}

/// Two uncorrelated directions of unit deviation that span the plane, on the inputs that a term may use.
Matrix plane(const Vector& first, const Vector& second, const TermSpec& spec, Random& random) {
  const Geometry& geometry = spec.geometry();
  Matrix both(first.size(), 2);
  both.col(0) = first;
  both.col(1) = second.stableNormalized() + 1e-6 * random.normal(first.size(), 1);
  Matrix result = only_rows(both, spec.support(both));
  result.col(0) = geometry.unit(result.col(0));
  result.col(1) -= result.col(0) * result.col(0).dot(product(geometry.covariance(), result.col(1)).col(0));
  result.col(1) = geometry.unit(result.col(1));
  return result;
}

void start_atom_prior(Ridge& ridge, const FitState& state, const SearchPolicy& policy) {
  ridge.penalties = atom_penalties();
  double strength = 1 / (square(ridge.shape().coefficients()[0]) + 1e-30);
  if (!state.ridges.empty()) strength = std::min(strength, state.ridges[0].strengths[0]);
  ridge.strengths = Eigen::Vector2d(strength, policy.shift_precision);
}

/// Without a `support`, the ridge starts with every input that it may use.
Ridge start_ridge(Term term, std::vector<Index> support, const Target& target, const FitState& state,
                  const SpecPointer& spec, const SearchPolicy& policy, const Runner& runner) {
  Ridge ridge;
  ridge.spec = spec;
  if (!support.empty()) ridge.false_share = policy.strict_false_share;
  if (selects_inputs(*spec)) ridge.false_share = policy.false_share;
  ridge.support = support.empty() ? spec->support(term.directions) : std::move(support);
  ridge.term = std::move(term);
  // A prior that is wide for the groups that the direction already uses, and no wider for the rest.
  const Geometry& geometry = spec->geometry();
  const Array squares = ridge.squared_weights();
  const Array size =
      entries(geometry.pooled(squares) / geometry.pooled(Array::Ones(squares.size())), ridge.support);
  const double share = geometry.sole_group(squares) != nullptr ? policy.axis_prior_share : 1;
  ridge.precisions = 1 / (size + size.mean() * share + 1e-12);
  if (spec->has_atoms()) {
    start_atom_prior(ridge, state, policy);
  } else {
    start_spline(ridge, ridge.term.dims() == 2 ? policy.least_intervals : policy.first_intervals, target.rows,
                 target.residual, target.weights, runner);
  }
  return ridge;
}

/// A first term along a direction of unit deviation; an atom is a gentle one, placed where it is steep.
Term term_along(const Vector& direction, const Search& search, const Target& target, const TermSpec& spec,
                const SearchPolicy& policy, const Runner& runner) {
  Proposal line;
  line.term.directions = direction;
  if (!spec.has_atoms()) return line.term;
  const Mother mother = spec.mother();
  line.term.directions *= policy.least_trial_length * spec.rescaling(policy.least_trial_length * direction);
  line.term.inside.shape =
      Shape(mother, 0, mother.order % 2 == 1 || mother.is_sigmoid() ? 0 : policy.even_atom_shift);
  return search.freeze(target, line, runner);
}

/// Whether the term and the residual are clearly correlated on the rows from `first` on.
bool fits_new_rows(const Term& term, const Target& target, Index first, double errors) {
  const Block rows = target.rows.slice(first, target.rows.size - first);
  const Vector values = term.inside.shape.values(rows.project(term.directions));
  const Vector products = (values.array() - rows.mean(values)) * target.weights.tail(rows.size).array() *
                          target.residual.tail(rows.size).array();
  return products.sum() > errors * products.norm();
}

}  // namespace

std::vector<Ridge> propose_ridges(const FitState& state, Block rows, const SpecPointer& shared_spec,
                                  Index dims, double tolerance, const SearchPolicy& policy, Random& random,
                                  const Runner& runner) {
  const TermSpec& spec = *shared_spec;
  const Geometry& geometry = spec.geometry();
  const Matrix eta = link_values(state, rows, runner);
  const Vector loadings =
      promising_loadings(state.objective.pull(rows.y(), eta), rows, policy.loading_probes, random);
  const Target all = state.objective.working_target(rows, eta, loadings);
  // Among many inputs the search finds a ridge even in noise, so some rows are kept back to check it.
  const bool doubts = selects_inputs(spec) && dims == 1;
  const bool checks = doubts && spec.is_wide(spec.inputs()) && rows.size >= policy.least_checked_rows;
  const Target target = all.head(checks ? rows.size - rows.size / policy.checking_divisor : rows.size);
  SearchSettings settings{&policy};
  settings.with_intercept = true;
  settings.parents = leading_directions(state, policy.parents);
  const std::unique_ptr<Search> search = make_search(spec, settings);
  Proposal axis;
  const Proposal best = search->find(target, tolerance, random, runner, &axis).front();
  const bool has_axis = axis.criterion < kInfinity && spec.most_columns() > 1;

  std::vector<Ridge> ridges;
  const auto enter = [&](Term term, std::vector<Index> support = {}) {
    term.loadings = loadings;
    if (dims == 2) {
      const Vector first = best.term.directions;
      const Vector second =
          ridges.empty() ? interacting_direction(target, first, geometry) : Vector(term.directions);
      term.directions = plane(first, second, spec, random);
    }
    ridges.push_back(
        start_ridge(std::move(term), std::move(support), target, state, shared_spec, policy, runner));
  };
  enter(best.term);
  if (doubts && has_axis) {
    // A dense direction that gains no more than its weights would on noise is not worth a trial.
    const double noise_gain =
        policy.dense_gain_over_noise * real(count(spec.inputs())) / real(target.rows.size);
    if (axis.criterion - best.criterion < noise_gain ||
        (checks && !fits_new_rows(ridges[0].term, all, target.rows.size, policy.checking_errors)))
      ridges.clear();
  }
  if (has_axis) {
    // A single group fits less noise, and often wins once freedom is charged for. One trial turns from it
    // freely; another admits only the inputs that earn it.
    const Term term = spec.has_atoms() ? search->freeze(target, axis, runner) : axis.term;

    if (!doubts) enter(term);
    if (doubts ||
        (dims == 1 && geometry.well_conditioned && count(spec.groups()) > 1 && !state.is_nearly_exact()))
      enter(term, *geometry.sole_group(axis.term.directions));
  }
  // With few rows per input the search overfits, and the penalised linear fit is the better first term.
  const Vector linear = product(geometry.linear.coefficients, loadings);
  if (state.ridges.empty() && !spec.is_sparse() && !linear.isZero(0))
    enter(term_along(geometry.unit(linear.stableNormalized()), *search, target, spec, policy, runner));
  return ridges;
}

void add_ridge(FitState& state, Ridge ridge, Block rows, const Runner& runner) {
  const Matrix eta = link_values(state, rows, runner);
  const Vector values = ridge.shape().values(rows.project(ridge.term.directions));
  const double mean = rows.mean(values);
  const Matrix change = product(Vector(values.array() - mean), ridge.term.loadings.transpose());
  const auto deviance = [&](double share) {
    return rows.mean(state.objective.deviance(rows.y(), eta + share * change));
  };
  const double before = deviance(0);
  double share = 1;
  while (share > 1e-6 && !(deviance(share) <= before)) share /= 2;
  ridge.shape().scale(share);
  state.intercept -= share * mean * ridge.term.loadings;
  state.ridges.push_back(std::move(ridge));
}

}  // namespace ridgepursuit
