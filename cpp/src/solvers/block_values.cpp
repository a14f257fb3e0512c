#include "solvers/block_values.hpp"

namespace ridgepursuit {

BlockValues::BlockValues(const Expansion& expansion, Rows rows, const Matrix& offset)
    : dims(expansion.ridges.empty() ? 1 : expansion.ridges[0].term.dims()),
      directions(rows.z().cols(), dims * count(expansion.ridges)),
      loadings(count(expansion.ridges), expansion.intercept.size()),
      expansion_(&expansion),
      rows_(rows),
      offset_(&offset) {
  for (Index m = 0; m < loadings.rows(); ++m) {
    directions.middleCols(dims * m, dims) = expansion.ridges[m].term.directions;
    loadings.row(m) = expansion.ridges[m].term.loadings;
  }
}

Rows BlockValues::evaluate(Index first, Index size) {
  const Rows block = rows_.slice(first, size);
  t = product(block.z(), directions);
  value.resize(size, loadings.rows());
  slope.resize(size, t.cols());
  for (Index m = 0; m < value.cols(); ++m)
    expansion_->ridges[m].shape().evaluate(&t(0, dims * m), size, &value(0, m), &slope(0, dims * m));
  eta = product(value, loadings).rowwise() + expansion_->intercept.transpose();
  if (offset_->size() > 0) eta += offset_->middleRows(first, size);
  return block;
}

Matrix BlockValues::atom_derivatives(Index m) const {
  const Shape& shape = expansion_->ridges[m].shape();
  const double amplitude = shape.coefficients()[0];
  Matrix derivatives(t.rows(), 2);
  if (std::abs(amplitude) > 1e-100) {
    derivatives.col(0) = value.col(m) / amplitude;
  } else {
    shape.mother().evaluate(&t(0, m), shape.coefficients()[1], t.rows(), &derivatives(0, 0),
                            &derivatives(0, 1));
  }
  derivatives.col(1) = -slope.col(m);
  return derivatives;
}

}  // namespace ridgepursuit
