#include "model/ensemble.hpp"

namespace ridgepursuit {

Matrix Scaling::standardised(InputMatrix x) const {
  return Matrix::NullaryExpr(x.rows, x.cols, [&](Index i, Index j) { return standardised(x(i, j), j); });
}

double NoiseCurve::operator()(double eta) const {
  const Index above = std::upper_bound(at.begin(), at.end(), eta) - at.begin();
  if (above == 0 || above == at.size()) return variance[std::max<Index>(above - 1, 0)];
  const double share = (eta - at[above - 1]) / (at[above] - at[above - 1]);
  return (1 - share) * variance[above - 1] + share * variance[above];
}

Model seal(Ensemble data) {
  const Index d = data.inputs();
  const Index dims = data.terms.empty() ? 1 : data.terms[0].dims();
  const Index projections = dims * count(data.terms);
  data.lanes.setZero(Ensemble::kLanes, d * ceil_div(projections, Ensemble::kLanes));
  for (Index p = 0; p < projections; ++p) {
    data.lanes.row(p % Ensemble::kLanes).segment(p / Ensemble::kLanes * d, d) =
        data.terms[p / dims].directions.col(p % dims).cwiseQuotient(data.scaling.scale);
  }
  return Model(std::make_shared<const Ensemble>(std::move(data)));
}

Matrix sum_terms(const std::vector<Term>& terms, const MatrixRef& z, Index outputs, const Runner& runner) {
  Matrix f = Matrix::Zero(z.rows(), outputs);
  runner.for_blocks(
      z.rows(), 256, real(count(terms)) * (5 + 0.2 * real(z.cols())), [&](Index first, Index size) {
        for (const Term& term : terms) {
          apply_term(term, product(z.middleRows(first, size), term.directions), f.middleRows(first, size));
        }
      });
  return f;
}

Matrix link_variance(const Ensemble& data, const MatrixRef& z, const Runner& runner) {
  const Index draws = data.intercept_draws.cols();
  Matrix variance = Matrix::Zero(z.rows(), data.outputs());
  const Matrix center = sum_terms(data.terms, z, data.outputs(), runner);
  for (Index draw = 0; draw < draws; ++draw) {
    std::vector<Term> moved;
    moved.reserve(data.terms.size());
    for (const Term& term : data.terms) moved.push_back(term.perturbed(draw, kDrawStep));
    const Matrix change = (sum_terms(moved, z, data.outputs(), runner) - center) / kDrawStep;
    variance += (change.rowwise() + data.intercept_draws.col(draw).transpose()).cwiseAbs2() / real(draws);
  }
  return variance;
}

}  // namespace ridgepursuit
