#include "fit/judged_queries.hpp"

#include "base/indexing.hpp"

namespace ridgepursuit {

JudgedQueries cross_fitted(const Kriging& kriging, const std::vector<TunedKernel>& tuned,
                           const LeftOutRows& left_out, bool are_units_known, const TrainingSet& set,
                           const Policy& policy, const Runner& runner) {
  std::vector<Index> judges;
  std::copy_if(left_out.queries().begin(), left_out.queries().end(), std::back_inserter(judges),
               [&](Index i) { return left_out.can_judge(i); });
  // Known and new units are both judged, in the time of one.
  const Index most = std::max(policy.judged_queries, set.rows().size / policy.rows_per_judged_query) /
                     (left_out.may_know_units() ? 2 : 1);
  judges.resize(std::min(most, count(judges)));
  std::vector<Index> rows;
  std::vector<Index> starts{0};
  for (Index quarter = 0; quarter < LeftOutRows::kQuarters; ++quarter) {
    std::copy_if(judges.begin(), judges.end(), std::back_inserter(rows),
                 [&](Index i) { return left_out.quarter_of(i) == quarter; });
    starts.push_back(count(rows));
  }
  JudgedQueries queries{{kriging.link, rows_of(left_out.link_values(), rows), count(tuned)},
                        rows_of(set.rows().y(), rows),
                        entries(set.rows().weights(), rows),
                        starts[LeftOutRows::kQuarters / 2]};
  if (const std::optional<Units>& units = set.units(); units && units->share_noise()) {
    for (const Index i : rows) queries.units.push_back(units->of_row[i]);
  }
  for (Index quarter = 0; quarter < LeftOutRows::kQuarters; ++quarter) {
    for (Index k = 0; k < count(tuned); ++k) {
      runner.for_blocks(starts[quarter + 1] - starts[quarter], 32, 3e4, [&](Index offset, Index size) {
        LocalSystems systems(tuned[k].without_quarter[quarter], queries.y.cols(), false);
        const Index end = starts[quarter] + offset + size;
        for (Index first = end - size; first < end; first += LocalSystems::kLanes) {
          const Index lanes = std::min(LocalSystems::kLanes, end - first);
          for (Index lane = 0; lane < lanes; ++lane)
            left_out.load(systems, lane, rows[first + lane], {are_units_known}, kriging.indexes[k],
                          kriging.cells);
          systems.solve(lanes);
          queries.estimates.record(k, systems, first, lanes, kriging.center);
        }
      });
    }
  }
  return queries;
}

JudgedQueries validated(const Kriging& kriging, const Sum& model, const TrainingSet& set,
                        const Policy& policy, const Runner& runner) {
  const Block rows = set.validation().head(policy.sample_rows);
  const Matrix eta = set.objective().bounded(model.link_values(rows, runner));
  Estimates all(kriging.link, eta, count(kriging.kernels));
  runner.for_blocks(rows.size, 32, 6e4, [&](Index first, Index size) {
    Matrix scratch;
    const Estimates own =
        kriging.estimate(rows.slice(first, size).dense(scratch), eta.middleRows(first, size));
    for (Index k = 0; k < count(own.means); ++k) all.means[k].middleRows(first, size) = own.means[k];
    all.variances.middleRows(first, size) = own.variances;
  });
  return {std::move(all), rows.y(), rows.weights(), rows.size / 2};
}

}  // namespace ridgepursuit
