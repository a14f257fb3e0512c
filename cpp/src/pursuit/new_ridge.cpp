#include "pursuit/new_ridge.hpp"

#include "ridges/step_space.hpp"
#include "solvers/knots.hpp"
#include "solvers/support.hpp"

namespace ridgepursuit {
namespace {

/// The mix of outputs whose residual has most linear and quadratic trend in the inputs.
Vector promising_loadings(const Matrix& score, Rows rows, const Geometry& geometry, Random& random) {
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

/// For each direction of unit deviation, the uncorrelated one along which the residual's dependence on it
/// changes most. Its deviation grows with that change.
Matrix interacting_directions(const Target& target, const Matrix& firsts, const Geometry& geometry,
                              const Runner& runner) {
  constexpr Index kOrders = 4;
  const Matrix projections = target.rows.project(firsts, runner);
  const Array pull = target.weights.array() * target.residual.array();
  Matrix moments(pull.size(), kOrders * firsts.cols());
  for (Index m = 0; m < firsts.cols(); ++m) {
    const Array t = projections.col(m).cwiseMax(-3).cwiseMin(3);
    moments.middleCols<kOrders>(kOrders * m) << pull, pull * t, pull * (t.square() - 1) / std::sqrt(2.0),
        pull * t * (t.square() - 3) / std::sqrt(6.0);
  }
  const Matrix trends = product(geometry.whitener, cross(geometry.whitener, cross(target.rows.z(), moments)));
  Matrix result(firsts.rows(), firsts.cols());
  for (Index m = 0; m < firsts.cols(); ++m) {
    Matrix own = trends.middleCols<kOrders>(kOrders * m);
    own -= product(firsts.col(m), cross(product(geometry.covariance(), firsts.col(m)), own));
    result.col(m) =
        product(own, eigenvectors(cross(own, product(geometry.covariance(), own))).rightCols<1>());
  }
  return result;
}

/// A term that has merged two ridges leaves a residual that shows no trend alone, but interacts with the
/// term. The ridges then lie to either side of the term's direction.
Matrix splitting_directions(const Expansion& expansion, const Target& target, const Geometry& geometry,
                            const Runner& runner) {
  const Index terms = std::min<Index>(count(expansion.ridges), 8);
  if (terms == 0) return {};
  Matrix firsts(target.rows.z().cols(), terms);
  for (Index m = 0; m < terms; ++m) firsts.col(m) = geometry.unit(expansion.ridges[m].term.directions.col(0));
  const Matrix seconds = interacting_directions(target, firsts, geometry, runner);
  const std::vector<Index> order =
      ascending(Vector::NullaryExpr(terms, [&](Index m) { return -geometry.deviation(seconds.col(m)); }));
  Matrix starts(firsts.rows(), 2 * std::min<Index>(terms, 2));
  for (Index k = 0; k < starts.cols(); ++k)
    starts.col(k) =
        firsts.col(order[k / 2]) + (k % 2 == 0 ? 1 : -1) * geometry.unit(seconds.col(order[k / 2]));
  return starts;
}

/// Two uncorrelated directions of unit deviation that span the plane, on the inputs that a term may use.
Matrix plane(const Vector& first, const Vector& second, const Dictionary& dictionary, Random& random) {
  const Geometry& geometry = dictionary.geometry();
  Matrix both(first.size(), 2);
  both << first, second.stableNormalized() + 1e-6 * random.normal(first.size(), 1);
  const std::vector<Index> support = dictionary.support(both);
  Matrix result = Matrix::Zero(first.size(), 2);
  result(support, Eigen::all) = both(support, Eigen::all);
  result.col(0) = geometry.unit(result.col(0));
  result.col(1) -= result.col(0) * result.col(0).dot(product(geometry.covariance(), result.col(1)).col(0));
  result.col(1) = geometry.unit(result.col(1));
  return result;
}

void start_atom_prior(Ridge& ridge, const Expansion& expansion) {
  ridge.penalties = atom_penalties();
  double strength = 1 / (square(ridge.shape().coefficients()[0]) + 1e-30);
  if (!expansion.ridges.empty()) strength = std::min(strength, expansion.ridges[0].strengths[0]);
  ridge.strengths.resize(2);
  ridge.strengths << strength, 0.02;
}

Ridge start_ridge(Term term, std::vector<Index> support, const Target& target, const Expansion& expansion,
                  const Dictionary& dictionary, const Runner& runner) {
  Ridge ridge;
  ridge.support = std::move(support);
  // A prior that is wide for the inputs that the direction already uses, and no wider for the rest.
  const Array size = term.directions(ridge.support, Eigen::all).rowwise().squaredNorm();
  ridge.precisions = 1 / (size + size.mean() * ((size > 0).count() == 1 ? 0.05 : 1) + 1e-12);
  ridge.term = std::move(term);
  if (dictionary.has_atoms()) {
    start_atom_prior(ridge, expansion);
  } else {
    start_spline(ridge, ridge.term.dims() == 2 ? 5 : 16, target.rows, target.residual, target.weights,
                 runner);
  }
  return ridge;
}

/// A first term along a direction of unit deviation; an atom is a gentle one, placed where it is steep.
Term term_along(const Vector& direction, const Search& search, const Target& target,
                const Dictionary& dictionary, const Runner& runner) {
  Proposal line;
  line.term.directions = direction;
  if (!dictionary.has_atoms()) return line.term;
  const Mother mother = dictionary.mother();
  line.term.directions *= 0.5 * dictionary.rescaling(0.5 * direction);
  line.term.inside.shape = Shape(mother, 0, mother.order % 2 == 1 || mother.is_sigmoid() ? 0 : 0.7);
  return search.freeze(target, line, runner);
}

/// Whether the term and the residual are clearly correlated on the rows from `first` on.
bool fits_new_rows(const Term& term, const Target& target, Index first) {
  const Rows rows = target.rows.slice(first, target.rows.size - first);
  const Vector values = term.inside.shape.values(product(rows.z(), term.directions));
  const Vector products = (values.array() - rows.mean(values)) * target.weights.tail(rows.size).array() *
                          target.residual.tail(rows.size).array();
  return products.sum() > 2 * products.norm();
}

}  // namespace

std::vector<Ridge> propose_ridges(const Expansion& expansion, Rows rows, const Dictionary& dictionary,
                                  Index dims, double tolerance, Random& random, const Runner& runner) {
  const Geometry& geometry = dictionary.geometry();
  const Matrix eta = link_values(expansion, rows, runner);
  const Vector loadings = promising_loadings(expansion.loss.score(rows.y(), eta), rows, geometry, random);
  const Target all = working_target(expansion.loss, rows, eta, loadings);
  // Among many inputs the search finds a ridge even in noise, so some rows are kept back to check it.
  const bool doubts = selects_inputs(dictionary) && dims == 1;
  const bool checks = doubts && StepSpace::is_wide(geometry.varying) && rows.size >= 1600;
  const Target target = all.head(checks ? rows.size - rows.size / 8 : rows.size);
  SearchSettings settings;
  settings.with_intercept = true;
  settings.hints = splitting_directions(expansion, target, geometry, runner);
  const std::unique_ptr<Search> search = make_search(dictionary, settings);
  Proposal axis;
  const Proposal best = search->find(target, tolerance, random, runner, &axis).front();
  const bool has_axis = axis.criterion < kInfinity && dictionary.max_inputs() > 1;

  std::vector<Ridge> ridges;
  const auto enter = [&](Term term, std::vector<Index> support = {}) {
    term.loadings = loadings;
    if (dims == 2) {
      const Vector first = best.term.directions;
      const Vector second =
          ridges.empty() ? interacting_directions(target, first, geometry, runner) : term.directions;
      term.directions = plane(first, second, dictionary, random);
    }
    if (support.empty()) support = dictionary.support(term.directions);
    ridges.push_back(start_ridge(std::move(term), std::move(support), target, expansion, dictionary, runner));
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
    // A single input fits less noise, and often wins once freedom is charged for. One trial may turn from
    // it; another keeps to it, or among many inputs admits only those that earn it.
    const Term term = dictionary.has_atoms() ? search->freeze(target, axis, runner) : axis.term;
    Index input = 0;
    term.directions.col(0).cwiseAbs().maxCoeff(&input);
    if (!doubts) enter(term);
    if (doubts || (dims == 1 && geometry.well_conditioned && count(geometry.varying) > 1))
      enter(term, {input});
  }
  // With few rows per input the search overfits, and the penalised linear fit is the better first term.
  const Vector linear = product(geometry.linear.coefficients, loadings);
  if (expansion.ridges.empty() && !dictionary.is_sparse() && !linear.isZero(0))
    enter(term_along(geometry.unit(linear.stableNormalized()), *search, target, dictionary, runner));
  return ridges;
}

void add_ridge(Expansion& expansion, Ridge ridge, Rows rows, const Runner& runner) {
  const Matrix eta = link_values(expansion, rows, runner);
  const Vector values = ridge.shape().values(product(rows.z(), ridge.term.directions));
  const double mean = rows.mean(values);
  const Matrix change = product(Vector(values.array() - mean), ridge.term.loadings.transpose());
  const auto deviance = [&](double share) {
    return rows.mean(expansion.loss.deviance(rows.y(), eta + share * change));
  };
  const double before = deviance(0);
  double share = 1;
  for (int halving = 0; halving < 20 && !(deviance(share) <= before); ++halving) share /= 2;
  ridge.shape().scale(share);
  expansion.intercept -= share * mean * ridge.term.loadings;
  expansion.ridges.push_back(std::move(ridge));
}

}  // namespace ridgepursuit
