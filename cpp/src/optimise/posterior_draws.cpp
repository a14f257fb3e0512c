#include "optimise/posterior_draws.hpp"

namespace ridgepursuit {

void store_draws(FitState& state, const Layout& layout, const Matrix& root, Block rows, Random& random) {
  const Matrix draws = cross(root, random.normal(layout.size, state.policy->draws));
  state.intercept_draws = draws.middleRows(layout.intercept, state.intercept.size());
  for (Index m = 0; m < count(layout.ridges); ++m) {
    Ridge& ridge = state.ridges[m];
    Term& term = ridge.term;
    const Layout::Slots& slots = layout.ridges[m];
    const Index size = ridge.shape().coefficients().size();
    term.draws.setZero(term.directions.size() + size + term.loadings.size(), draws.cols());
    for (Index axis = 0, slot = slots.directions; axis < term.dims(); ++axis) {
      for (const Index j : ridge.support)
        term.draws.row(axis * term.directions.rows() + j) = draws.row(slot++);
    }
    term.draws.bottomRows(layout.loadings) = draws.middleRows(slots.loadings, layout.loadings);
    auto curve = term.draws.middleRows(term.directions.size(), size);
    curve = draws.middleRows(slots.coefficients, size);
    if (ridge.shape().is_atom()) continue;
    // Curves are reported centred, so the error in a curve's mean belongs to the intercept.
    const Matrix t = rows.project(term.directions);
    const Vector weights = rows.weights() / rows.weights().sum();
    Vector mean_basis = Vector::Zero(size);
    ridge.shape().for_each_run(t.data(), rows.size, [&](Index i, Index, Index at, const Eigen::Vector4d& b) {
      mean_basis.segment<4>(at) += weights[i] * b;
    });
    const Eigen::RowVectorXd shift = cross(mean_basis, curve);
    curve.rowwise() -= shift;
    state.intercept_draws += product(term.loadings, shift);
  }
}

}  // namespace ridgepursuit
