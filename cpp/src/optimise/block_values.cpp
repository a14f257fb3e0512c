#include "optimise/block_values.hpp"

namespace ridgepursuit {

BlockValues::BlockValues(const FitState& state, Block rows, const Matrix& offset)
    : dims(state.ridges.empty() ? 1 : state.ridges[0].term.dims()),
      directions(rows.inputs(), dims * count(state.ridges)),
      loadings(count(state.ridges), state.intercept.size()),
      state_(&state),
      rows_(rows),
      offset_(&offset) {
  for (Index m = 0; m < loadings.rows(); ++m) {
    directions.middleCols(dims * m, dims) = state.ridges[m].term.directions;
    loadings.row(m) = state.ridges[m].term.loadings;
  }
}

Block BlockValues::evaluate(Index first, Index size) {
  const Block block = rows_.slice(first, size);
  t = block.project(directions);
  value.resize(size, loadings.rows());
  slope.resize(size, t.cols());
  for (Index m = 0; m < value.cols(); ++m)
    state_->ridges[m].shape().evaluate(&t(0, dims * m), size, &value(0, m), &slope(0, dims * m));
  eta = product(value, loadings).rowwise() + state_->intercept.transpose();
  if (offset_->size() > 0) eta += offset_->middleRows(first, size);
  return block;
}

Matrix BlockValues::by_term(const Matrix& by_output) const {
  return product(by_output, loadings.transpose());
}

Matrix BlockValues::atom_derivatives(Index m) const {
  const Shape& shape = state_->ridges[m].shape();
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
