#include "optimise/row_sums.hpp"

#include <utility>

#include "optimise/block_values.hpp"

namespace ridgepursuit {
namespace {

/// The sums over one part of the rows.
RowSums sum_part(const FitState& state, const Layout& layout, BlockValues values, Index first, Index size,
                 bool all_inputs, const Runner& runner) {
  const Objective& loss = state.objective;
  const Index dims = values.dims;
  RowSums sums;
  sums.by_rest.setZero(layout.size);
  Matrix& by_direction = sums.by_direction = Matrix::Zero(values.directions.rows(), values.directions.cols());
  // A column for each start of a run keeps consecutive rows from writing to overlapping addresses.
  Matrix by_run = Matrix::Zero(4, layout.size);
  values.for_each_block(first, size, runner, [&](Block block) {
    const VectorRef w = block.weights();
    const Matrix unweighted = loss.pull(block.y(), values.eta);
    sums.deviance += dot(w, loss.deviance(block.y(), values.eta));

    Matrix pull(block.size, unweighted.cols());
    sums.noise += loss.noise_sums(block, values.eta, unweighted);
    for (Index k = 0; k < pull.cols(); ++k) {
      pull.col(k) = w.cwiseProduct(unweighted.col(k));
      sums.by_rest[layout.intercept + k] += dot(w, unweighted.col(k));
    }
    const Matrix alongs = layout.loadings > 0 ? values.by_term(pull) : Matrix();

    for (Index m = 0; m < count(layout.ridges); ++m) {
      const Layout::Slots& slots = layout.ridges[m];
      const Shape& shape = state.ridges[m].shape();
      const VectorRef along = layout.loadings > 0 ? alongs.col(m) : std::as_const(pull).col(0);
      if (layout.loadings > 0)
        sums.by_rest.segment(slots.loadings, layout.loadings) += cross(pull, values.value.col(m));
      if (shape.is_atom()) {
        sums.by_rest.segment(slots.coefficients, 2) += cross(values.atom_derivatives(m), along);
      } else {
        shape.add_runs(&values.t(0, dims * m), along.data(), block.size, &by_run(0, slots.coefficients));
      }
      for (Index axis = 0; axis < dims; ++axis) values.slope.col(dims * m + axis).array() *= along.array();
    }
    if (all_inputs) by_direction += block.accumulate(values.slope);
    for (Index p = 0; !all_inputs && p < by_direction.cols(); ++p)
      block.accumulate_on(state.ridges[p / dims].support, values.slope.col(p), &by_direction(0, p));
  });
  for (Index at = layout.dense; at + 4 <= layout.size; ++at) {
    for (Index k = 0; k < 4; ++k) sums.by_rest[at + k] += by_run(k, at);
  }
  return sums;
}

}  // namespace

RowSums sum_rows(const FitState& state, Block rows, const Matrix& offset, const Runner& runner,
                 bool needs_all_inputs) {
  const Layout layout(state, std::vector<StepSpace>(state.ridges.size()));
  const BlockValues values(state, rows, offset);
  const double work = 5 + real(count(layout.ridges)) * (10 + 0.2 * real(rows.inputs()));
  Index used = 0;
  for (const Ridge& ridge : state.ridges) used += count(ridge.support);
  const bool all_inputs = needs_all_inputs || 2 * used > rows.inputs();
  const Index least = std::max<Index>(std::min<Index>(rows.size / 2, 2048), 128);
  RowSums total = runner.sum_parts(rows.size, least, work, [&](Index first, Index size) {
    return sum_part(state, layout, values, first, size, all_inputs, runner);
  });
  total.has_all_inputs = all_inputs;
  return total;
}

RowSums& RowSums::operator+=(const RowSums& other) {
  deviance += other.deviance;
  noise += other.noise;
  by_direction += other.by_direction;
  by_rest += other.by_rest;
  return *this;
}

Vector RowSums::descent(const Layout& layout) const {
  Vector all(layout.size);
  Index slot = 0;
  for (Index p = 0; p < by_direction.cols(); ++p) {
    const StepSpace& space = layout.spaces[p * count(layout.spaces) / by_direction.cols()];
    all.segment(slot, space.size()) = space.coordinates(by_direction.col(p));
    slot += space.size();
  }
  all.tail(by_rest.size()) = by_rest;
  return all;
}

}  // namespace ridgepursuit
