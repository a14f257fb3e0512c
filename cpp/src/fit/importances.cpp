#include "fit/importances.hpp"

#include "base/indexing.hpp"

namespace ridgepursuit {
namespace {

/// The terms on some rows, and how they change when inputs are taken from the next row.
class Swaps {
 public:
  Swaps(const std::vector<Term>& terms, Block rows) : terms_(&terms), rows_(rows) {
    for (const Term& term : terms) {
      t_.push_back(rows.project(term.directions));
      values_.push_back(term.inside.shape.values(t_.back()));
    }
  }

  double mean_squared_change(const std::vector<Index>& inputs) const {
    const Index n = rows_.size;
    Matrix steps(n, count(inputs));
    Vector scratch;
    for (Index k = 0; k < count(inputs); ++k) {
      const VectorRef z = rows_.input(inputs[k], scratch);
      for (Index i = 0; i < n; ++i) steps(i, k) = z[i + 1 < n ? i + 1 : 0] - z[i];
    }
    Matrix change = Matrix::Zero(n, rows_.outputs());
    for (Index m = 0; m < count(*terms_); ++m) {
      const Term& term = (*terms_)[m];
      const Matrix weights = rows_of(term.directions, inputs);
      if (weights.isZero(0)) continue;
      const Vector moved = term.inside.shape.values(t_[m] + product(steps, weights));
      change += product(moved - values_[m], term.loadings.transpose());
    }
    return rows_.mean(change.rowwise().squaredNorm());
  }

 private:
  const std::vector<Term>* terms_;
  Block rows_;
  std::vector<Matrix> t_;
  std::vector<Vector> values_;
};

}  // namespace

Vector importances(const std::vector<Term>& terms, Block rows, const Runner& runner) {
  const Geometry::Partition& columns = geometry_of(rows).columns;
  const Swaps swaps(terms, rows);
  Vector result = Vector::Zero(rows.inputs());
  runner.for_each(count(columns), 6 * real(rows.size * rows.inputs() * count(terms)), [&](Index c) {
    double apart = 0;
    for (const Index j : columns[c]) apart += result[j] = swaps.mean_squared_change({j});
    if (columns[c].size() == 1 || apart == 0) return;
    const double together = swaps.mean_squared_change(columns[c]);
    for (const Index j : columns[c]) result[j] *= together / apart;
  });
  if (result.sum() > 0) result /= result.sum();
  return result;
}

}  // namespace ridgepursuit
