#include "fit/hard_bands.hpp"

#include "fit/band_choice.hpp"

namespace ridgepursuit {
namespace {

/// The rows' weights and weighted residuals; the rest is zero.
Payload residual_payload(const Sum& sum, Block rows, Objective loss, const Runner& runner) {
  const Matrix eta = sum.link_values(rows, runner);
  loss.adapt(rows.y(), eta, rows.weights());
  const Target target = loss.working_target(rows, eta, Vector::Ones(1));
  Payload payload = Payload::Zero(4, rows.size);
  payload.row(0) = target.weights / target.weights.mean();
  payload.row(1) = payload.row(0).cwiseProduct(target.residual.transpose());
  return payload;
}

/// For each of the policy's widths, the squared error of a bag's corrected fit at rows that it has not seen.
/// A bag that has seen every row only leaves the query out of the sums.
Vector width_errors(const Neighbors& neighbors, const BagResult& bag, Block rows, const Objective& loss,
                    const Policy& policy, const Runner& runner) {
  const Payload own = residual_payload(bag.sum, rows, loss, runner);
  std::vector<Index> queries = bag.unseen.empty() ? indices(rows.size) : bag.unseen;
  queries.erase(std::lower_bound(queries.begin(), queries.end(), rows.size), queries.end());
  Payload seen = own;
  if (!bag.unseen.empty()) seen(Eigen::all, queries).setZero();
  queries.resize(std::min(count(queries), policy.judged_queries / policy.folds));
  const Index bands = neighbors.projections.cols();
  Vector errors = Vector::Zero(count(policy.band_widths));
  runner.for_each(errors.size(), real(errors.size() * rows.size * count(queries)), [&](Index k) {
    const Payload sums = sum_by_misses(neighbors.projections.topRows(rows.size), seen,
                                       neighbors.projections(queries, Eigen::all),
                                       Vector::Constant(bands, policy.band_widths[k]).cast<float>());
    for (Index q = 0; q < count(queries); ++q) {
      const Index i = queries[q];
      const Eigen::Vector4d others =
          neighbors.blend.total(sums.middleCols((bands + 1) * q, bands + 1)) - seen.col(i);
      errors[k] += own(0, i) * square(own(1, i) / own(0, i) - neighbors.blend.correction(others, 0));
    }
  });
  return errors;
}

}  // namespace

Neighbors fit_hard_bands(const Ensemble& model, const std::vector<BagResult>& bags, const TrainingSet& set,
                         const NeighborOptions& options, const Policy& policy, const Runner& runner) {
  const Block rows = set.rows();
  Neighbors neighbors;
  neighbors.directions = choose_bands(model, rows, policy.hard_axis_bands, policy).directions();
  for (auto direction : neighbors.directions.colwise()) direction = geometry_of(rows).unit(direction);
  neighbors.blend = {options.w.value_or(1), 1, 1, 0};
  neighbors.payload = residual_payload({model.terms, model.intercept}, rows, set.objective(), runner);
  for (Index i = 0; i < rows.size; ++i) neighbors.payload(3, i) = real(rows.source->callers_rows()[i]);
  neighbors.projections.resize(rows.size, neighbors.directions.cols());
  runner.for_blocks(rows.size, 1024, 50, [&](Index first, Index size) {
    Matrix scratch;
    neighbors.projections.middleRows(first, size) = neighbors.project(rows.slice(first, size).dense(scratch));
  });

  Vector errors = Vector::Zero(count(policy.band_widths));
  for (Index k = 0; k < count(bags) && !options.epsilon; ++k)
    errors +=
        width_errors(neighbors, bags[k], rows.head(policy.sample_rows), set.objective(), policy, runner);
  const double best = policy.band_widths[std::min_element(errors.begin(), errors.end()) - errors.begin()];
  neighbors.half_widths =
      Vector::Constant(neighbors.directions.cols(), options.epsilon.value_or(best)).cast<float>();
  return neighbors;
}

}  // namespace ridgepursuit
