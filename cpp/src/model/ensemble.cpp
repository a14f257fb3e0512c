#include "model/ensemble.hpp"

namespace ridgepursuit {

Model seal(Ensemble data) {
  const DefaultFloatingPoint floating_point;
  const Index d = data.inputs();
  if (!data.schema) {
    Schema schema = plain_schema(d);
    for (Index j = 0; j < d; ++j) schema.inputs[j].fill = data.scaling.center[j];
    data.schema = std::make_shared<const Schema>(std::move(schema));
  }
  data.has_plain_schema = is_plain(*data.schema);
  const Index dims = data.terms.empty() ? 1 : data.terms[0].dims();
  const Index projections = dims * count(data.terms);
  data.lanes.setZero(Ensemble::kLanes, d * ceil_div(projections, Ensemble::kLanes));
  for (Index p = 0; p < projections; ++p) {
    data.lanes.row(p % Ensemble::kLanes).segment(p / Ensemble::kLanes * d, d) =
        data.terms[p / dims].directions.col(p % dims).cwiseQuotient(data.scaling.scale);
  }
  return Model(std::make_shared<const Ensemble>(std::move(data)));
}

Matrix sum_terms(const std::vector<Term>& terms, Index rows, Index outputs, const Projector& project,
                 const Runner& runner) {
  Matrix f = Matrix::Zero(rows, outputs);
  double work = 0;
  for (const Term& term : terms) work += 5 + 0.2 * real(term.directions.rows());
  runner.for_blocks(rows, 256, work, [&](Index first, Index size) {
    for (const Term& term : terms)
      apply_term(term, project(first, size, term.directions), f.middleRows(first, size));
  });
  return f;
}

Matrix link_variance(const Ensemble& data, const MatrixRef& z, const Runner& runner) {
  const Index draws = data.intercept_draws.cols();
  Matrix variance = Matrix::Zero(z.rows(), data.outputs());
  const Projector project = [&](Index first, Index size, const Matrix& directions) {
    return product(z.middleRows(first, size), directions);
  };
  const Matrix center = sum_terms(data.terms, z.rows(), data.outputs(), project, runner);
  for (Index draw = 0; draw < draws; ++draw) {
    std::vector<Term> moved;
    moved.reserve(data.terms.size());
    for (const Term& term : data.terms) moved.push_back(term.perturbed(draw, kDrawStep));
    const Matrix change = (sum_terms(moved, z.rows(), data.outputs(), project, runner) - center) / kDrawStep;
    variance += (change.rowwise() + data.intercept_draws.col(draw).transpose()).cwiseAbs2() / real(draws);
  }
  return variance;
}

}  // namespace ridgepursuit
