#include "fit/fit_kriging.hpp"

#include "base/statistics.hpp"
#include "fit/band_choice.hpp"
#include "fit/noise.hpp"
#include "fit/stacking.hpp"
#include "model/link.hpp"

namespace ridgepursuit {
namespace {

struct Targets {
  Matrix values;
  Vector weights;
};

/// What is kriged: y itself, or under a log link its linearised logarithm. Robust losses draw in its
/// outliers.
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

void store_rows(Kriging& kriging, const Sum& model, Block rows, const Objective& objective,
                const Policy& policy, const Runner& runner) {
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
    stored.points.middleCols(first, size)
        << kriging.bands.coordinates(rows.slice(first, size).dense(scratch)).cast<float>(),
        (fits.transpose().colwise() - kriging.center).cast<float>();
  });
}

/// The product kernel has the axes and the fits; the round one also has the ridges. All are equally wide, and
/// typical rows are at a distance a little under 1.
Kernel start_kernel(Metric metric, const Kriging& kriging, std::optional<double> epsilon,
                    const Policy& policy) {
  constexpr double kNugget = 0.3;
  constexpr double kTrust = 0.8;
  constexpr double kRoundPower = 1.3;
  constexpr double kProductReach = 0.7;
  constexpr double kRoundReach = 0.5;
  const bool is_product = metric == Metric::absolute;
  const KrigedRows& rows = kriging.rows;
  Kernel kernel{metric, Vector::Ones(rows.points.rows()), kNugget, kTrust, is_product ? 1 : kRoundPower};
  kernel.neighbors = std::min(policy.tuning_neighbors, rows.size());
  const double target_variance = rows.targets.cast<double>().squaredNorm() / real(rows.size());
  kernel.scales.tail(rows.outputs()) /= std::sqrt(target_variance + 1e-12);
  if (is_product) kernel.scales.segment(count(kriging.bands.axes), kriging.bands.ridges.cols()).setZero();
  const double total = kernel.scales.cwiseProduct(rows.spreads()).squaredNorm() + 1e-12;
  kernel.scales /=
      std::max(epsilon.value_or(is_product ? total / kProductReach : std::sqrt(total) / kRoundReach), 1e-12);
  return kernel;
}

/// A correction of their own for the rows of known units, if it clearly helps.
std::optional<KnownUnits> fit_known_units(const Kriging& kriging, const JudgedQueries& queries,
                                          const TrainingSet& set, const Policy& policy) {
  KnownUnits known{{}, fit_stacking(queries, set.objective(), policy)};
  const std::vector<Index> shared = set.units().value_or(Units()).shared_columns;
  for (Index b = 0; b < count(kriging.bands.axes); ++b) {
    const Input& input = set.schema()->inputs[kriging.bands.axes[b]];
    // A level's effect differs between the folds of the training rows.
    if (input.kind != InputKind::effect &&
        std::find(shared.begin(), shared.end(), input.column) != shared.end())
      known.bands.push_back(b);
  }
  if (known.bands.empty() || known.stacking.isZero(0)) return {};
  if (!is_of_classes(kriging.link))
    known.variance_factor = variance_factor(kriging, queries.corrected(known.stacking, set.objective()),
                                            queries.estimates.mean_variances());
  return known;
}

/// A kernel that adds little is not worth its time in every prediction.
void drop_idle_kernel(Kriging& kriging, JudgedQueries& queries, const Objective& objective,
                      const Policy& policy) {
  Index idle = 0;
  const Vector weights = kriging.stacking.head(count(kriging.kernels));
  if (!(weights.minCoeff(&idle) < policy.least_kernel_share * weights.sum())) return;
  kriging.kernels.erase(kriging.kernels.begin() + idle);
  kriging.indexes.erase(kriging.indexes.begin() + idle);
  queries.estimates.drop(idle);
  kriging.stacking = fit_stacking(queries, objective, policy);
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
  if (kriging.bands.axes.empty() || rows.y().minCoeff() == rows.y().maxCoeff())
    return {without_correction(model)};
  kriging.bands.warps = learn_warps(kriging.bands, rows, policy, runner);
  kriging.cells = policy.searched_cells;
  store_rows(kriging, sum, rows, objective, policy, runner);

  const LeftOutRows left_out(kriging, bags, set, policy, runner);
  if (!left_out.has_enough_queries()) return {without_correction(model)};
  const std::optional<double> epsilon = options.neighbors.value_or(NeighborOptions()).epsilon;
  std::vector<TunedKernel> tuned;
  for (const Metric metric : {Metric::absolute, Metric::squared}) {
    tuned.push_back(tune_kernel(start_kernel(metric, kriging, epsilon, policy), epsilon.has_value(), left_out,
                                options.seed + count(tuned), policy, runner));
    kriging.kernels.push_back(tuned.back().whole);
  }
  kriging.build_indexes(runner);

  const bool is_validated = set.validation().size >= policy.least_tuning_rows;
  JudgedQueries queries = is_validated ? validated(kriging, sum, set, policy, runner)
                                       : cross_fitted(kriging, tuned, left_out, false, set, policy, runner);
  kriging.stacking = fit_stacking(queries, objective, policy);
  if (!is_of_classes(model.link) && !left_out.may_know_units())
    drop_idle_kernel(kriging, queries, objective, policy);
  const HeldRows corrected = queries.corrected(kriging.stacking, objective);
  if (!is_of_classes(model.link)) {
    const bool were_fitted = !is_validated && bags[0].unseen.empty();
    measure_kriged_noise(
        kriging, corrected, queries.estimates.mean_variances(),
        were_fitted ? optimism_at(model, {queries.y, queries.estimates.eta, queries.weights}) : 1, policy);
  }
  if (!is_validated && left_out.may_know_units()) {
    kriging.known_units = fit_known_units(
        kriging, cross_fitted(kriging, tuned, left_out, true, set, policy, runner), set, policy);
  }
  if (kriging.stacking.isZero(0) && !kriging.known_units) return {without_correction(model)};

  const auto loss = [&](const Matrix& eta) {
    return estimate_mean(objective.metric(queries.y, eta), queries.weights, queries.units);
  };
  const Estimate after = loss(corrected.eta);
  return {std::move(kriging), {after.mean / loss(queries.estimates.eta).mean, after.error / after.mean}};
}

}  // namespace ridgepursuit
