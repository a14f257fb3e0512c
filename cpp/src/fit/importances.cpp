#include "fit/importances.hpp"

#include "base/indexing.hpp"
#include "data/telling_sample.hpp"

namespace ridgepursuit {
namespace {

/// The terms on some rows, and how they change when inputs are taken from a partner, half of the rows further
/// on.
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
      for (Index i = 0; i < n; ++i) steps(i, k) = z[partner(i)] - z[i];
    }
    const Matrix changes =
        change(inputs, [&](Index, const Matrix& weights) { return product(steps, weights); });
    const Vector of_partners = Vector::NullaryExpr(n, [&](Index i) { return rows_.weights()[partner(i)]; });
    return rows_.mean(changes.rowwise().squaredNorm().cwiseProduct(of_partners)) / rows_.mean(of_partners);
  }

  /// Each level's part of a factor's mean squared change. These rows may hold a rare level too often or
  /// never, so each of them takes every level in turn, which counts by its share of all rows.
  Vector by_level(const std::vector<Index>& levels) const {
    const Scaling& scaling = rows_.source->space().scaling;
    Matrix from_own(rows_.size, count(levels));
    Vector scratch;
    for (Index k = 0; k < count(levels); ++k)
      from_own.col(k) = scaling.standardised(0, levels[k]) - rows_.input(levels[k], scratch).array();
    std::vector<Matrix> to_no_level;
    to_no_level.reserve(terms_->size());
    for (const Term& term : *terms_)
      to_no_level.push_back(product(from_own, rows_of(term.directions, levels)));
    const auto change_to = [&](Index k) {
      return change(levels, [&](Index m, const Matrix& weights) {
        Matrix moves = to_no_level[m];
        for (Index c = 0; c < moves.cols(); ++c)
          moves.col(c).array() += weights(k, c) / scaling.scale[levels[k]];
        return moves;
      });
    };
    Matrix mean = Matrix::Zero(rows_.size, rows_.outputs());
    for (Index k = 0; k < count(levels); ++k) mean += scaling.center[levels[k]] * change_to(k);
    Vector parts(count(levels));
    for (Index k = 0; k < count(levels); ++k)
      parts[k] = 2 * scaling.center[levels[k]] * mean_square(change_to(k) - mean);
    return parts;
  }

 private:
  Index partner(Index row) const { return (row + rows_.size / 2) % rows_.size; }

  /// The change of the outputs when each term's projections move by moves(term, its weights of the inputs).
  Matrix change(const std::vector<Index>& inputs,
                const std::function<Matrix(Index, const Matrix&)>& moves) const {
    Matrix sum = Matrix::Zero(rows_.size, rows_.outputs());
    for (Index m = 0; m < count(*terms_); ++m) {
      const Term& term = (*terms_)[m];
      const Matrix weights = rows_of(term.directions, inputs);
      if (weights.isZero(0)) continue;
      const Vector moved = term.inside.shape.values(t_[m] + moves(m, weights));
      sum += product(moved - values_[m], term.loadings.transpose());
    }
    return sum;
  }

  double mean_square(const Matrix& change) const { return rows_.mean(change.rowwise().squaredNorm()); }

  const std::vector<Term>* terms_;
  Block rows_;
  std::vector<Matrix> t_;
  std::vector<Vector> values_;
};

}  // namespace

Vector importances(const std::vector<Term>& terms, Block all, const Policy& policy, const Runner& runner) {
  // Fewer rows do with many inputs, whose swaps take long.
  constexpr Index kCells = 65536;
  constexpr Index kLeastRows = 256;
  const RowSource sample =
      telling_sample(all, std::clamp(kCells / all.inputs(), kLeastRows, policy.small_sample_rows), runner);
  const Block rows = sample.all();
  const Geometry::Partition& columns = geometry_of(rows).columns;
  const Swaps swaps(terms, rows);
  Vector result = Vector::Zero(rows.inputs());
  runner.for_each(count(columns), 6 * real(rows.size * rows.inputs() * count(terms)), [&](Index c) {
    if (rows.source->layout().is_level(columns[c][0])) {
      const Vector parts = swaps.by_level(columns[c]);
      for (Index k = 0; k < parts.size(); ++k) result[columns[c][k]] = parts[k];
      return;
    }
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
