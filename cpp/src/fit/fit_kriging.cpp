#include "fit/fit_kriging.hpp"

#include "base/indexing.hpp"
#include "base/statistics.hpp"
#include "fit/band_choice.hpp"
#include "fit/kernel_tuning.hpp"
#include "fit/noise.hpp"
#include "fit/stacking.hpp"
#include "model/link.hpp"

namespace ridgepursuit {
namespace {

struct Targets {
  Matrix values;
  Vector weights;
};

/// What is kriged: y itself, or under a log link its linearised logarithm. Robust losses draw in its outliers.
Targets kriged_targets(Block rows, const Matrix& eta, const Objective& objective, const Policy& policy) {
  if (objective.has_log_link()) {
    const Target target = objective.working_target(rows, eta, Vector::Ones(1));
    return {eta + target.residual, target.weights / target.weights.mean()};
  }
  if (!objective.adapts()) return {rows.y(), rows.weights()};
  const Vector residuals = rows.y() - eta;
  const double middle = weighted_quantile(residuals, rows.weights(), 0.5);
  const double reach = policy.robust_reach * robust_deviation(residuals, middle, rows.weights());
  return {eta + residuals.cwiseMax(middle - reach).cwiseMin(middle + reach), rows.weights()};
}

void store_rows(Kriging& kriging, const Sum& model, Block rows, const Objective& objective, const Policy& policy,
                const Runner& runner) {
  const Matrix eta = objective.bounded(model.link_values(rows, runner));
  const Targets targets = kriged_targets(rows, eta, objective, policy);
  kriging.center = cross(targets.values, targets.weights) / targets.weights.sum();
  kriging.callers_rows = rows.source->callers_rows();
  KrigedRows& stored = kriging.rows;
  stored.targets = (targets.values.transpose().colwise() - kriging.center).cast<float>();
  stored.noises = targets.weights.cwiseInverse().cwiseMin(1e30).cast<float>();
  stored.points.resize(kriging.bands.size() + rows.outputs(), rows.size);
  runner.for_blocks(rows.size, 256, 20 * real(stored.points.rows()), [&](Index first, Index size) {
    Matrix scratch;
    const Matrix fits = on_kriged_scale(kriging.link, eta.middleRows(first, size));
    stored.points.middleCols(first, size) << kriging.bands.coordinates(rows.slice(first, size).dense(scratch)).cast<float>(),
        (fits.transpose().colwise() - kriging.center).cast<float>();
  });
}

/// The product kernel has the axes alone. The round one also has the ridges and the fits.
Kernel start_kernel(Metric metric, const Kriging& kriging, std::optional<double> epsilon, const Policy& policy) {
  const Index q = kriging.rows.outputs();
  const Index axes = count(kriging.bands.axes);
  const bool is_product = metric == Metric::absolute;
  const Matrix some = kriging.rows.points.leftCols(std::min(kriging.rows.size(), policy.small_sample_rows)).cast<double>();
  const Vector variances = (some.colwise() - some.rowwise().mean()).rowwise().squaredNorm() / real(some.cols());
  Kernel kernel{metric, Vector::Ones(some.rows()), policy.start_nugget, policy.start_trust, is_product ? 1 : policy.start_power};
  kernel.scales.tail(q).setConstant(policy.x_fit / std::sqrt(kriging.rows.targets.cast<double>().squaredNorm() / real(kriging.rows.size()) + 1e-12));
  if (is_product) {
    kernel.scales.segment(axes, kriging.bands.ridges.cols()) *= policy.x_product_ridges;
    kernel.scales.tail(q) *= policy.x_product_fit;
  }
  const double total = dot(kernel.scales.cwiseAbs2(), variances) + 1e-12;
  const double width = is_product ? total / policy.x_product_start : std::sqrt(total) / policy.x_round_start;
  kernel.scales /= std::max(epsilon.value_or(width), 1e-12);
  return kernel;
}

/// Each half's first rows, as the kernels that were tuned on the other half estimate them.
JudgedQueries cross_fitted(const Kriging& kriging, const std::vector<TunedKernel>& tuned, const LeftOutRows& left_out,
                           const TrainingSet& set, const Policy& policy, const Runner& runner) {
  const Index each = std::max(policy.judged_queries, set.rows().size / policy.rows_per_judged_query) / 2;
  std::vector<Index> rows;
  std::array<Index, 3> starts{};
  for (Index half = 0; half < 2; ++half) {
    const std::vector<Index>& own = left_out.half(half);
    rows.insert(rows.end(), own.begin(), own.begin() + std::min(count(own), each));
    starts[half + 1] = count(rows);
  }
  JudgedQueries queries{{kriging.link, rows_of(left_out.link_values(), rows), count(tuned)},
                        rows_of(set.rows().y(), rows),
                        entries(set.rows().weights(), rows)};
  if (const std::optional<Units>& units = set.units(); units && units->share_noise()) {
    for (const Index i : rows) queries.units.push_back(units->of_row[i]);
  }
  for (Index half = 0; half < 2; ++half) {
    for (Index k = 0; k < count(tuned); ++k) {
      runner.for_blocks(starts[half + 1] - starts[half], 32, 3e4, [&](Index offset, Index size) {
        LocalSystems systems(tuned[k].by_half[1 - half], queries.y.cols(), kriging.neighbors, false);
        const Index end = starts[half] + offset + size;
        for (Index first = end - size; first < end; first += LocalSystems::kLanes) {
          const Index lanes = std::min(LocalSystems::kLanes, end - first);
          for (Index lane = 0; lane < lanes; ++lane)
            left_out.load(systems, lane, rows[first + lane], kriging.indexes[k], kriging.neighbors, kriging.cells);
          systems.solve(lanes);
          queries.estimates.record(k, systems, first, lanes, kriging.center);
        }
      });
    }
  }
  return queries;
}

/// The validation rows, as they will be predicted.
JudgedQueries validated(const Kriging& kriging, const Sum& model, Block rows, const Objective& objective,
                        const Runner& runner) {
  const Matrix eta = objective.bounded(model.link_values(rows, runner));
  Estimates all(kriging.link, eta, count(kriging.kernels));
  runner.for_blocks(rows.size, 32, 6e4, [&](Index first, Index size) {
    Matrix scratch;
    const Estimates own = kriging.estimate(rows.slice(first, size).dense(scratch), eta.middleRows(first, size));
    for (Index k = 0; k < count(own.means); ++k) all.means[k].middleRows(first, size) = own.means[k];
    all.variances.segment(first, size) = own.variances;
  });
  return {std::move(all), rows.y(), rows.weights()};
}

Kriging without_correction(const Ensemble& model) {
  Kriging kriging;
  kriging.link = model.link;
  kriging.outputs = indices(model.outputs());
  kriging.bands.ridges.resize(model.inputs(), 0);
  return kriging;
}

}  // namespace

KrigingFit fit_kriging(const Ensemble& model, const std::vector<BagResult>& bags, const TrainingSet& set,
                       const Options& options, const Policy& policy, const Runner& runner) {
  const Block rows = set.rows();
  const Objective& objective = set.objective();
  const Sum sum{model.terms, model.intercept};
  Kriging kriging = without_correction(model);
  kriging.bands = choose_bands(model, rows, policy.soft_axis_bands, policy);
  if (kriging.bands.axes.empty()) return {without_correction(model)};
  kriging.bands.warps = learn_warps(kriging.bands, rows, policy, runner);
  kriging.neighbors = std::min(policy.neighbors, rows.size);
  kriging.cells = policy.searched_cells;
  store_rows(kriging, sum, rows, objective, policy, runner);

  const LeftOutRows left_out(kriging, bags, set, policy, runner);
  if (left_out.half(0).empty() || left_out.half(1).empty()) return {without_correction(model)};
  const std::optional<double> epsilon = options.neighbors.value_or(NeighborOptions()).epsilon;
  std::vector<TunedKernel> tuned;
  for (const Metric metric : {Metric::absolute, Metric::squared}) {
    tuned.push_back(tune_kernel(start_kernel(metric, kriging, epsilon, policy), epsilon.has_value(), left_out,
                                options.seed + 2 * count(tuned), policy, runner));
    kriging.kernels.push_back(tuned.back().whole);
  }
  kriging.build_indexes(runner);

  const bool is_validated = set.validation().size > 0;
  const JudgedQueries queries = is_validated
                                    ? validated(kriging, sum, set.validation().head(policy.sample_rows), objective, runner)
                                    : cross_fitted(kriging, tuned, left_out, set, policy, runner);
  kriging.stacking = fit_stacking(queries, objective, policy);
  if (kriging.stacking.isZero(0)) return {without_correction(model)};

  const Estimates& estimates = queries.estimates;
  const Matrix corrected = objective.bounded(estimates.eta + estimates.correction(kriging.stacking));
  const Estimate after = estimate_mean(objective.metric(queries.y, corrected), queries.weights, queries.units);
  const Estimate before = estimate_mean(objective.metric(queries.y, estimates.eta), queries.weights, {});
  if (!is_of_classes(model.link)) {
    const bool were_fitted = !is_validated && bags[0].unseen.empty();
    measure_kriged_noise(kriging, {queries.y, corrected, queries.weights}, estimates.variances,
                         were_fitted ? optimism_at(model, {queries.y, estimates.eta, queries.weights}) : 1, policy);
  }
  return {std::move(kriging), {after.mean / before.mean, after.error / after.mean}};
}

}  // namespace ridgepursuit
