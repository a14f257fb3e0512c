#include "optimise/straight_terms.hpp"

#include "base/eigenvectors.hpp"
#include "base/statistics.hpp"
#include "optimise/spline_fit.hpp"

namespace ridgepursuit {
namespace {

/// The function slope (direction . z) loadings', where the direction has unit deviation.
struct Straight {
  std::vector<Index> support;
  Vector direction, loadings;
  double slope;
};

/// The inputs of as many columns at a time as a term may use, the largest effects first.
std::vector<std::vector<Index>> supports(const Matrix& coefficients, const TermSpec& spec) {
  const Geometry::Partition& columns = spec.columns();
  const auto smallness = [&](Index c) {
    const Matrix own = rows_of(coefficients, columns[c]);
    return -cross(own, product(submatrix(spec.geometry().covariance(), columns[c]), own)).trace();
  };
  std::vector<std::vector<Index>> sets;
  Index taken = 0;
  for (const Index c : ascending_by(count(columns), smallness)) {
    if (taken++ % spec.most_columns() == 0) sets.emplace_back();
    sets.back().insert(sets.back().end(), columns[c].begin(), columns[c].end());
  }
  for (std::vector<Index>& set : sets) std::sort(set.begin(), set.end());
  return sets;
}

/// Each set's part of the model, split into uncorrelated parts of one direction each.
std::vector<Straight> straight_parts(const Matrix& coefficients, const TermSpec& spec) {
  // A part with a smaller share of its set's largest slope is rounding error.
  constexpr double kNegligible = 1e-6;
  const Geometry& geometry = spec.geometry();
  std::vector<Straight> parts;
  for (const std::vector<Index>& support : supports(coefficients, spec)) {
    const Matrix own = only_rows(coefficients, support);
    const Matrix mixes = eigenvectors(cross(own, product(geometry.covariance(), own)));
    double largest = 0;
    for (Index k = mixes.cols() - 1; k >= 0; --k) {
      const Vector direction = product(own, mixes.col(k));
      const double slope = geometry.deviation(direction);
      largest = std::max(largest, slope);
      if (slope > kNegligible * largest) parts.push_back({support, direction / slope, mixes.col(k), slope});
    }
  }
  return parts;
}

/// A plane's second direction, which its surface ignores: the input of the support that the first uses least.
Vector idle_direction(const Straight& part, const Geometry& geometry) {
  Index least = 0;
  entries(part.direction, part.support).cwiseAbs().minCoeff(&least);
  Vector other = Vector::Unit(part.direction.size(), part.support[least]);
  other -= part.direction * dot(part.direction, product(geometry.covariance(), other));
  return other.isZero(0) ? part.direction : geometry.unit(other);
}

void shape_as_spline(Ridge& ridge, double slope, Block rows, const Runner& runner) {
  const SolverPolicy& policy = ridge.spec->policy();
  const Matrix t = rows.head(policy.sample_rows).project(ridge.term.directions);
  ridge.shape() = blank_spline(t, 1, false, policy, runner);
  const Vector along = slope * ridge.shape().bases()[0]->greville();
  ridge.shape().set_coefficients(along.replicate(ridge.shape().coefficients().size() / along.size(), 1));
  ridge.penalties = std::make_shared<const std::vector<Matrix>>(spline_penalties(ridge.shape().bases()));
}

/// A widely dilated atom is straight where it is steepest.
void shape_as_atom(Ridge& ridge, double slope) {
  const Mother mother = ridge.spec->mother();
  const double length = ridge.spec->policy().least_dilation;
  const Vector t = Vector::LinSpaced(401, -2, 2);
  Matrix psi(t.size(), 2);
  mother.evaluate(t.data(), 0, t.size(), &psi(0, 0), &psi(0, 1));
  Index steepest = 0;
  psi.col(1).cwiseAbs().maxCoeff(&steepest);
  ridge.term.directions *= length;
  ridge.shape() = Shape(mother, slope / (length * psi(steepest, 1)), -t[steepest]);
  ridge.penalties = atom_penalties();
}

}  // namespace

FitState straight_terms(const LinearModel& line, double total_penalty, Block rows, const SpecPointer& spec,
                        Index dims, Index most_terms, const Runner& runner) {
  const SolverPolicy& policy = spec->policy();
  const std::vector<Straight> parts = straight_parts(line.coefficients, *spec);
  FitState state{line.objective, &policy, line.intercept, {}, line.dispersion};
  for (const Index k : ascending_by(count(parts), [&](Index p) { return -parts[p].slope; })) {
    if (count(state.ridges) == most_terms) break;
    const Straight& part = parts[k];
    Ridge& ridge = state.ridges.emplace_back();
    ridge.spec = spec;
    ridge.support = part.support;
    ridge.term.loadings = part.loadings;
    ridge.term.directions = part.direction.replicate(1, dims);
    if (dims == 2) ridge.term.directions.col(1) = idle_direction(part, spec->geometry());
    if (spec->has_atoms()) {
      shape_as_atom(ridge, part.slope);
    } else {
      shape_as_spline(ridge, part.slope, rows, runner);
    }
    const Vector origin = ridge.shape().values(Matrix::Zero(1, dims));
    state.intercept -= origin[0] * part.loadings;
    // The line's prior on the direction, and priors that leave the curve's size free and hold it straight.
    const double gain = part.slope / spec->geometry().deviation(ridge.term.directions.col(0));
    ridge.precisions = Vector::Constant(count(ridge.support), total_penalty * square(gain) / line.dispersion);
    ridge.strengths =
        Vector::Constant(count(*ridge.penalties), policy.most_strength * real(rows.size) / line.dispersion);
    ridge.strengths[0] = policy.intercept_precision / ridge.shape().coefficients().squaredNorm();
  }
  return state;
}

}  // namespace ridgepursuit
