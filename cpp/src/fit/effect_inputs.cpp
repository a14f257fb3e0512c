#include "fit/effect_inputs.hpp"

#include "base/eigenvectors.hpp"
#include "fit/fitter.hpp"
#include "propose/level_effects.hpp"

namespace ridgepursuit {
namespace {

/// The mix of outputs for each of a level's effects: the responses' leading principal components.
Matrix effect_loadings(Block rows, Index effects) {
  if (effects == rows.outputs()) return Matrix::Identity(effects, effects);
  const Block some = moment_rows(rows);
  const Matrix centered = some.y().rowwise() - geometry_of(rows).linear.y_mean.transpose();
  return eigenvectors(cross(centered, centered)).rightCols(effects);
}

/// A small joint fit of free-form curves, without planes or limits on its columns.
Sum pilot_fit(Block rows, const Schema& schema, const Options& given, const Objective& objective,
              const Policy& policy, const Runner& runner) {
  Options options;
  options.max_terms = policy.pilot_terms;
  rows = rows.head(policy.sample_rows / 2);
  const Task task{&options,  &policy,
                  &schema,   std::make_shared<const TermSpec>(options, rows, policy),
                  objective, {{rows, rows.head(0)}},
                  rows,      given.seed};
  const Judge judge(task);
  const std::unique_ptr<Fitter> fitter = make_joint_fitter(judge, runner);
  while (!fitter->finished()) fitter->step(runner);
  return fitter->best().sum;
}

/// The residual of a fit, plus what the levels' effects add to that fit.
Target partial_target(Block rows, const Sum& fit, const Vector& loadings, Objective objective,
                      const Schema& schema, const Runner& runner) {
  const Matrix sum = sum_terms(fit.terms, rows, runner);
  const Matrix eta = sum.rowwise() + fit.intercept.transpose();
  objective.adapt(rows.y(), eta, rows.weights());
  Target target = objective.working_target(rows, eta, loadings);
  std::vector<Term> without = fit.terms;
  for (Term& term : without) {
    for (Index j = 0; j < rows.inputs(); ++j) {
      if (schema.inputs[j].kind == InputKind::effect) term.directions(j, 0) = 0;
    }
  }
  if (!without.empty()) target.residual += product(sum - sum_terms(without, rows, runner), loadings);
  return target;
}

/// Stores the effects of the model's categories as their input number `k`, in the units of the link.
void store_effects(const UnfinishedRows& rows, const EffectModel& model, Index k, const Policy& policy,
                   const Runner& runner) {
  const Scaling& scaling = rows.space.scaling;
  const double link_unit = scaling.y_scale.size() == 1 ? scaling.y_scale[0] : 1;
  runner.for_each(count(model.categories()), 10 * real(rows.source.all().size), [&](Index c) {
    const LevelEffects& fitted = model.categories()[c];
    const InputLayout::Category& category = rows.space.layout.categories[fitted.category];
    const Index j = category.first + k;
    Vector values = model.out_of_fold(c);
    // If few rows share their level with another fold, nothing shows what effects are worth.
    const double unit = (values.array() != 0).count() < policy.least_units ? 0 : link_unit;
    values *= unit;
    const Vector effects = unit * fitted.by_level;
    rows.schema.inputs[j].effects.assign(effects.data(), effects.data() + effects.size());
    rows.schema.inputs[j].spread = unit * fitted.spread;

    relearn_scaling(rows.space, j, values, rows.source.all().weights(), effects.minCoeff(),
                    effects.maxCoeff(), rows.margin);
    rows.source.set_input(j, values, scaling);
  });
}

}  // namespace

void fit_effect_inputs(const UnfinishedRows& rows, const Options& options, const Objective& objective,
                       const Policy& policy, const Runner& runner) {
  const Block all = rows.source.all();
  const Matrix loadings = effect_loadings(all, std::min(all.outputs(), policy.most_effects_per_level));
  // It has none of the effects' inputs, so the line beside the effects never uses them.
  const Geometry of_other_inputs = rows.space.geometry;
  const auto fit_beside = [&](const Sum& fit) {
    std::vector<EffectModel> models;
    models.reserve(loadings.cols());
    for (Index k = 0; k < loadings.cols(); ++k) {
      models.emplace_back(partial_target(all, fit, loadings.col(k), objective, rows.schema, runner),
                          rows.folds, of_other_inputs, policy, runner);
    }
    for (Index k = 0; k < loadings.cols(); ++k) store_effects(rows, models[k], k, policy, runner);
    rows.space.geometry = Geometry(all, runner);
  };
  fit_beside({{}, objective.constant(all.y(), all.weights())});
  const bool has_noise_to_remove = !of_other_inputs.varying.empty() || !objective.is_least_squares();
  // With several outputs, a first fit mixes the effects of a level, and cannot say what each one adds.
  if (has_noise_to_remove && all.outputs() == 1)
    fit_beside(pilot_fit(all, rows.schema, options, objective, policy, runner));
}

Matrix project_as_predicted(Block rows, const Schema& schema, const Matrix& directions) {
  const InputSpace& space = rows.source->space();
  Matrix t = rows.project(directions);
  Vector scratch;
  for (Index j = 0; j < rows.inputs(); ++j) {
    if (schema.inputs[j].kind != InputKind::effect) continue;
    Vector change = -rows.input(j, scratch);
    const std::int32_t* const codes = rows.codes(space.layout.category_of[j]);
    const std::vector<double>& effects = schema.inputs[j].effects;
    for (Index i = 0; i < rows.size; ++i)
      change[i] =
          codes[i] < count(effects) ? change[i] + space.scaling.standardised(effects[codes[i]], j) : 0;
    for (Index k = 0; k < t.cols(); ++k) t.col(k) += directions(j, k) * change;
  }
  return t;
}

}  // namespace ridgepursuit
