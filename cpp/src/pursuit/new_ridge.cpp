#include "pursuit/new_ridge.hpp"

#include "solvers/joint_update.hpp"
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

Ridge start_ridge(Term term, const Target& target, const Expansion& expansion, const Dictionary& dictionary,
                  const Runner& runner) {
  Ridge ridge;
  ridge.support = dictionary.support(term.directions);
  if (selects_inputs(dictionary) && (term.directions.array() != 0).count() == 1) {
    // An axis starts alone, and admits other inputs as they earn it.
    Index axis = 0;
    term.directions.col(0).cwiseAbs().maxCoeff(&axis);
    ridge.support = {axis};
  }
  // A prior that is wide for the inputs that the direction already uses, and no wider for the rest.
  const Array size = term.directions(ridge.support, Eigen::all).rowwise().squaredNorm();
  ridge.precisions = 1 / (size + size.mean() * ((size > 0).count() == 1 ? 0.05 : 1) + 1e-12);
  ridge.term = std::move(term);
  if (dictionary.has_atoms()) {
    start_atom_prior(ridge, expansion);
  } else {
    start_spline(ridge, target.rows, target.residual, target.weights, runner);
  }
  return ridge;
}

}  // namespace

std::vector<Ridge> propose_ridges(const Expansion& expansion, Rows rows, const Dictionary& dictionary,
                                  Index dims, double tolerance, Random& random, const Runner& runner) {
  const Geometry& geometry = dictionary.geometry();
  const Matrix eta = link_values(expansion, rows, runner);
  const Vector loadings = promising_loadings(expansion.loss.score(rows.y(), eta), rows, geometry, random);
  const Target target = working_target(expansion.loss, rows, eta, loadings);
  SearchSettings settings;
  settings.with_intercept = true;
  const std::unique_ptr<Search> search = make_search(dictionary, settings);
  Proposal axis;
  std::vector<Proposal> proposals = search->find(target, tolerance, random, runner, &axis);
  proposals.resize(1);
  // Among many inputs, a dense direction that gains no more than its weights would on noise is not worth a
  // trial.
  const double noise_gain = 2 * real(count(geometry.varying)) / real(rows.size);
  if (selects_inputs(dictionary) && dims == 1 && axis.criterion < kInfinity &&
      axis.criterion - proposals[0].criterion < noise_gain)
    proposals.clear();
  // A single input fits less noise, and often wins once freedom is charged for.
  if (axis.criterion < kInfinity && dictionary.max_inputs() > 1) {
    proposals.push_back(axis);
    if (dictionary.has_atoms()) proposals.back().term = search->freeze(target, axis, runner);
  }

  // With few rows per input the search overfits, and the penalised linear fit is the better first term.
  const Vector linear = product(geometry.linear.coefficients, loadings);
  if (expansion.ridges.empty() && !dictionary.is_sparse() && !linear.isZero(0)) {
    Proposal& line = proposals.emplace_back();
    line.term.directions = geometry.unit(linear.stableNormalized());
    if (dictionary.has_atoms()) {
      line.term.directions *= 0.5 * dictionary.rescaling(0.5 * line.term.directions);
      line.term.inside.shape =
          Shape(dictionary.mother(), 0,
                dictionary.mother().order % 2 == 1 || dictionary.mother().is_sigmoid() ? 0 : 0.7);
      line.term = search->freeze(target, line, runner);
    }
  }
  std::vector<Ridge> ridges;
  for (const Proposal& proposal : proposals) {
    Term term = proposal.term;
    term.loadings = loadings;
    if (dims == 2) {
      const Vector first = proposals[0].term.directions;
      const Vector second =
          ridges.empty() ? interacting_direction(target, first, geometry) : Vector(term.directions);
      term.directions = plane(first, second, dictionary, random);
    }
    ridges.push_back(start_ridge(std::move(term), target, expansion, dictionary, runner));
  }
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
