#include "fit/settle.hpp"

#include "fit/curve_ends.hpp"
#include "fit/effect_inputs.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {
void measure_ranges(std::vector<Term>& terms, Block rows, const Schema& schema, const Runner& runner) {
  if (terms.empty()) return;
  const Index dims = terms[0].dims();
  Matrix directions(rows.inputs(), dims * count(terms));
  for (Index m = 0; m < count(terms); ++m) directions.middleCols(dims * m, dims) = terms[m].directions;
  // Maxima of t and of -t.
  const auto parts =
      runner.map_parts(rows.size, 4096, real(directions.size()) / 4, [&](Index first, Index size) {
        Matrix most = Matrix::Constant(2, directions.cols(), -kInfinity);
        for (Index at = first; at < first + size; at += 256) {
          const Matrix t = project_as_predicted(rows.slice(at, std::min<Index>(256, first + size - at)),
                                                schema, directions);
          most.row(0) = most.row(0).cwiseMax(t.colwise().maxCoeff());
          most.row(1) = most.row(1).cwiseMax(-t.colwise().minCoeff());
        }
        return most;
      });
  Matrix most = parts[0];
  for (const Matrix& part : parts) most = most.cwiseMax(part);
  for (Index p = 0; p < most.cols(); ++p) {
    terms[p / dims].high[p % dims] = most(0, p);
    terms[p / dims].low[p % dims] = -most(1, p);
  }
}

void balance(Sum& sum, const Schema& schema, const Objective& objective, const Runner& runner,
             const Vector& extra) {
  if (!objective.needs_balancing()) return;
  const Block rows = sum.rows;
  const Projector project = [&](Index first, Index size, const Matrix& directions) {
    return project_as_predicted(rows.slice(first, size), schema, directions);
  };
  const Matrix eta =
      sum_terms(sum.terms, rows.size, rows.outputs(), project, runner).rowwise() + sum.intercept.transpose();
  Vector shift = objective.best_shift(rows, eta, runner);
  if (extra.size() > 0) shift += extra;
  sum.intercept += shift;
  sum.train_loss = rows.mean(runner, [&](Block part, Index at) {
    return objective.reported_metric(
        part.y(), objective.bounded(eta.middleRows(at, part.size).rowwise() + shift.transpose()));
  });
}

void settle(Sum& sum, const Task& task, const Runner& runner, const Vector& extra_shift) {
  measure_ranges(sum.terms, sum.rows, *task.schema, runner);
  // A given model's terms have their ends already.
  for (Index m = task.has_init() ? task.options->local->init->n_terms() : 0; m < count(sum.terms); ++m)
    shape_ends(sum.terms[m], task.objective.as_squared(sum.train_loss), *task.policy);
  balance(sum, *task.schema, task.objective, runner, extra_shift);
}

}  // namespace ridgepursuit
