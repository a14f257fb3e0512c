#include "propose/new_ridge.hpp"

#include "optimise/step_space.hpp"
#include "optimise/knots.hpp"
#include "optimise/input_selection.hpp"

namespace ridgepursuit {
namespace {

/// The mix of outputs whose residual has most linear and quadratic trend in the inputs.
Vector promising_loadings(const Matrix& score, Block rows, const Geometry& geometry, Random& random) {
  if (score.cols() == 1) return Vector::Ones(1);
  const Matrix pull = rows.weights().asDiagonal() * (score.rowwise() - score.colwise().mean());
  const Index d = rows.z().cols();
  Matrix probes(d, d + 16);
  probes << geometry.whitener, product(geometry.whitener, random.normal(d, 16).colwise().normalized());
  Matrix features = product(rows.z(), probes);
  features.rightCols(16) = features.rightCols(16).cwiseAbs2() / std::sqrt(2.0);
  const Matrix trend = cross(features, pull);
  return eigenvectors(cross(trend, trend)).rightCols<1>();
}

/// The direction, uncorrelated with `first`, along which the residual's dependence on `first` changes most.
Vector interacting_direction(const Target& target, const Vector& first, const Geometry& geometry) {
  const Array t = product(target.rows.z(), first);
  const Array pull = target.weights.array() * target.residual.array();
  Matrix moments(t.size(), 3);
  moments << pull, pull * t, pull * (t.square() - 1) / std::sqrt(2.0);
  Matrix directions = product(geometry.whitener, cross(geometry.whitener, cross(target.rows.z(), moments)));
  directions -= product(first, cross(product(geometry.covariance(), first), directions));
  return product(directions,
                 eigenvectors(cross(directions, product(geometry.covariance(), directions))).rightCols<1>());
}

/// The directions of the few terms that matter most.
std::vector<Vector> leading_directions(const FitState& state) {
  const std::vector<Ridge>& ridges = state.ridges;
  std::vector<Vector> directions;
  for (const Index m :
       ascending(Vector::NullaryExpr(count(ridges), [&](Index k) { return -ridges[k].removal_cost; }))) {
    if (count(directions) < 3) directions.emplace_back(ridges[m].term.directions.col(0));
  }
  return directions;
}

/// Two uncorrelated directions of unit deviation that span the plane, on the inputs that a term may use.
Matrix plane(const Vector& first, const Vector& second, const TermSpec& spec, Random& random) {
  const Geometry& geometry = spec.geometry();
  Matrix both(first.size(), 2);
  both << first, second.stableNormalized() + 1e-6 * random.normal(first.size(), 1);
  const std::vector<Index> support = spec.support(both);
  Matrix result = Matrix::Zero(first.size(), 2);
  result(support, Eigen::all) = both(support, Eigen::all);
  result.col(0) = geometry.unit(result.col(0));
  result.col(1) -= result.col(0) * result.col(0).dot(product(geometry.covariance(), result.col(1)).col(0));
  result.col(1) = geometry.unit(result.col(1));
  return result;
}

void start_atom_prior(Ridge& ridge, const FitState& state) {
  ridge.penalties = atom_penalties();
  double strength = 1 / (square(ridge.shape().coefficients()[0]) + 1e-30);
  if (!state.ridges.empty()) strength = std::min(strength, state.ridges[0].strengths[0]);
  ridge.strengths.resize(2);
  ridge.strengths << strength, 0.02;
}

/// Without a `support`, the ridge starts with every input that it may use.
Ridge start_ridge(Term term, std::vector<Index> support, const Target& target, const FitState& state,
                  const TermSpec& spec, const Runner& runner) {
  Ridge ridge;
  ridge.is_selective = selects_inputs(spec) || !support.empty();
  ridge.support = support.empty() ? spec.support(term.directions) : std::move(support);
  // A prior that is wide for the inputs that the direction already uses, and no wider for the rest.
  const Array size = term.directions(ridge.support, Eigen::all).rowwise().squaredNorm();
  ridge.precisions = 1 / (size + size.mean() * ((size > 0).count() == 1 ? 0.05 : 1) + 1e-12);
  ridge.term = std::move(term);
  if (spec.has_atoms()) {
    start_atom_prior(ridge, state);
  } else {
    start_spline(ridge, ridge.term.dims() == 2 ? 5 : 16, target.rows, target.residual, target.weights,
                 runner);
  }
  return ridge;
}

/// A first term along a direction of unit deviation; an atom is a gentle one, placed where it is steep.
Term term_along(const Vector& direction, const Search& search, const Target& target,
                const TermSpec& spec, const Runner& runner) {
  Proposal line;
  line.term.directions = direction;
  if (!spec.has_atoms()) return line.term;
  const Mother mother = spec.mother();
  line.term.directions *= 0.5 * spec.rescaling(0.5 * direction);
  line.term.inside.shape = Shape(mother, 0, mother.order % 2 == 1 || mother.is_sigmoid() ? 0 : 0.7);
  return search.freeze(target, line, runner);
}

/// Whether the term and the residual are clearly correlated on the rows from `first` on.
bool fits_new_rows(const Term& term, const Target& target, Index first) {
  const Block rows = target.rows.slice(first, target.rows.size - first);
  const Vector values = term.inside.shape.values(product(rows.z(), term.directions));
  const Vector products = (values.array() - rows.mean(values)) * target.weights.tail(rows.size).array() *
                          target.residual.tail(rows.size).array();
  return products.sum() > 2 * products.norm();
}

}  // namespace

std::vector<Ridge> propose_ridges(const FitState& state, Block rows, const TermSpec& spec,
                                  Index dims, double tolerance, Random& random, const Runner& runner) {
  const Geometry& geometry = spec.geometry();
  const Matrix eta = link_values(state, rows, runner);
  const Vector loadings = promising_loadings(state.loss.score(rows.y(), eta), rows, geometry, random);
  const Target all = working_target(state.loss, rows, eta, loadings);
  // Among many inputs the search finds a ridge even in noise, so some rows are kept back to check it.
  const bool doubts = selects_inputs(spec) && dims == 1;
  const bool checks = doubts && StepSpace::is_wide(geometry.varying) && rows.size >= 1600;
  const Target target = all.head(checks ? rows.size - rows.size / 8 : rows.size);
  SearchSettings settings;
  settings.with_intercept = true;
  settings.parents = leading_directions(state);
  const std::unique_ptr<Search> search = make_search(spec, settings);
  Proposal axis;
  const Proposal best = search->find(target, tolerance, random, runner, &axis).front();
  const bool has_axis = axis.criterion < kInfinity && spec.max_inputs() > 1;

  std::vector<Ridge> ridges;
  const auto enter = [&](Term term, std::vector<Index> support = {}) {
    term.loadings = loadings;
    if (dims == 2) {
      const Vector first = best.term.directions;
      const Vector second =
          ridges.empty() ? interacting_direction(target, first, geometry) : Vector(term.directions);
      term.directions = plane(first, second, spec, random);
    }
    ridges.push_back(start_ridge(std::move(term), std::move(support), target, state, spec, runner));
  };
  enter(best.term);
  if (doubts && has_axis) {
    // A dense direction that gains no more than its weights would on noise is not worth a trial.
    const double noise_gain = 2 * real(count(geometry.varying)) / real(target.rows.size);
    if (axis.criterion - best.criterion < noise_gain ||
        (checks && !fits_new_rows(ridges[0].term, all, target.rows.size)))
      ridges.clear();
  }
  if (has_axis) {
    // A single input fits less noise, and often wins once freedom is charged for. One trial turns from it
    // freely; another admits only the inputs that earn it.
    const Term term = spec.has_atoms() ? search->freeze(target, axis, runner) : axis.term;
    Index input = 0;
    term.directions.col(0).cwiseAbs().maxCoeff(&input);
    if (!doubts) enter(term);
    if (doubts || (dims == 1 && geometry.well_conditioned && count(geometry.varying) > 1 &&
                   !state.is_nearly_exact()))
      enter(term, {input});
  }
  // With few rows per input the search overfits, and the penalised linear fit is the better first term.
  const Vector linear = product(geometry.linear.coefficients, loadings);
  if (state.ridges.empty() && !spec.is_sparse() && !linear.isZero(0))
    enter(term_along(geometry.unit(linear.stableNormalized()), *search, target, spec, runner));
  return ridges;
}

void add_ridge(FitState& state, Ridge ridge, Block rows, const Runner& runner) {
  const Matrix eta = link_values(state, rows, runner);
  const Vector values = ridge.shape().values(product(rows.z(), ridge.term.directions));
  const double mean = rows.mean(values);
  const Matrix change = product(Vector(values.array() - mean), ridge.term.loadings.transpose());
  const auto deviance = [&](double share) {
    return rows.mean(state.loss.deviance(rows.y(), eta + share * change));
  };
  const double before = deviance(0);
  double share = 1;
  for (int halving = 0; halving < 20 && !(deviance(share) <= before); ++halving) share /= 2;
  ridge.shape().scale(share);
  state.intercept -= share * mean * ridge.term.loadings;
  state.ridges.push_back(std::move(ridge));
}

}  // namespace ridgepursuit
