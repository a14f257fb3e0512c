#include "fit/training_set.hpp"

#include "base/require.hpp"
#include "data/copies.hpp"
#include "data/learn_imputer.hpp"
#include "data/learn_schema.hpp"
#include "data/row_order.hpp"
#include "fit/check_options.hpp"
#include "fit/effect_inputs.hpp"
#include "model/ensemble.hpp"
#include "propose/logarithms.hpp"
#include "select/stop_rule.hpp"

namespace ridgepursuit {
namespace {

void check_cells(const RawRows& raw, bool may_lack_cells, const Loss& loss, const Runner& runner) {
  const Index block = raw.weights.data == nullptr ? 1024 : 1;
  runner.for_blocks(raw.x.rows, block, may_lack_cells ? 1 : real(raw.x.cols), [&](Index first, Index size) {
    if (!raw.counts(first)) return;
    if (!may_lack_cells) require_finite(raw.x.slice(first, size), raw.name);
    loss.check(raw.y.slice(first, size), "y");
  });
}

bool has_inputs_of(const Schema& schema, InputKind kind) {
  return std::any_of(schema.inputs.begin(), schema.inputs.end(),
                     [&](const Input& input) { return input.kind == kind; });
}

bool chooses_size(const Options& options) { return !options.n_terms && options.target_loss == 0; }

/// Rows are held out for bags, and to choose a size or a band that neither the caller nor their rows do.
/// Groups and times always judge the model.
bool holds_rows_out(const Data& data, const Options& options) {
  const bool has_labels = data.groups.data != nullptr || data.time.data != nullptr;
  return options.n_bags > 1 ||
         (data.x_val.rows == 0 && (chooses_size(options) || tunes_band(options) || has_labels));
}

}  // namespace

TrainingSet::TrainingSet(const Data& data, const Options& options, const Policy& policy, const Runner& runner)
    : options_(&options), policy_(&policy), objective_(options, data.y.cols, policy) {
  const bool has_init = options.local && options.local->init;
  RawRows raw{data.x, data.y, data.weights, "X", !has_init};
  check_cells(raw, !data.columns.empty(), objective_, runner);
  SortedRows sorted(data, runner);
  // The papers' steps, in a given number, take the rows as they are.
  const bool may_merge = options.update == Update::joint || chooses_size(options);
  const Vector merged_weights = may_merge ? merge_copies(sorted, data, policy, runner) : Vector();
  if (merged_weights.size() > 0) raw.weights = view(merged_weights);
  const auto in_random_order = [&](SortedRows rows) {
    Random random(options.seed);
    return shuffled(std::move(rows.rows), random, runner);
  };
  std::vector<Index> order = in_random_order(std::move(sorted));
  if (holds_rows_out(data, options) && count(order) >= kLeastRowsToGrow)
    units_ = find_units(data, order, policy, runner);
  if (has_init) {
    adopt(raw, std::move(order), options.local->init->data(), runner);
  } else {
    learn(raw, std::move(order), data.columns, runner);
  }
  const RawRows given{data.x_val, data.y_val, data.weights_val, "X_val"};
  validation_.emplace(
      given, in_random_order(SortedRows({given.x, given.y, given.weights, {}, {}, {}, data.columns}, runner)),
      *schema_, space_, runner);
  validation_->standardise(scaling(), objective_.has_log_link(), runner);
  validation_->estimate_missing(given, {*schema_, scaling(), imputer_.get()});
}

/// Sigmoids are bounded, so only wild and absurd values are clipped, and a sigmoid fit stays an ordinary
/// network.
double TrainingSet::margin() const { return options_->family == Family::sigmoid ? 1e30 : policy_->margin; }

/// A level's effect serves new rows of that level, so only the caller's own units keep its rows together.
std::vector<std::uint8_t> TrainingSet::effect_folds(const Runner& runner) const {
  if (!units_ || !units_->are_given()) return folds_by_position(rows().size, policy_->folds);
  return Split(rows(), *units_, policy_->folds, options_->seed, 0, runner).fold_of_row();
}

void TrainingSet::load(const RawRows& raw, std::vector<Index> order, const Schema& schema,
                       const std::vector<bool>& is_unused, const Runner& runner) {
  space_ = std::make_shared<InputSpace>(schema, *policy_);
  rows_.emplace(raw, std::move(order), schema, space_, runner);
  learn_scaling(*space_, rows(), objective_.response_units(), margin(), runner);
  Scaling& scaling = space_->scaling;
  for (Index j = 0; j < count(is_unused); ++j) {
    if (is_unused[j]) scaling.clip_low[j] = scaling.clip_high[j] = scaling.center[j];
  }
  rows_->standardise(scaling, objective_.has_log_link(), runner);
  objective_.measure_responses(rows());
  space_->geometry = Geometry(rows(), runner);
}

std::vector<bool> TrainingSet::settle_logarithms(const RawRows& raw, const std::vector<Index>& order,
                                                 Schema& schema, const Runner& runner) {
  load(raw, {order.begin(), order.begin() + std::min(count(order), policy_->small_sample_rows)}, schema, {},
       runner);
  const std::vector<bool> is_needless = needless_inputs(schema, rows(), objective_, *policy_, runner);
  std::vector<Input> kept;
  std::vector<bool> is_unused;
  for (Index j = 0; j < count(schema.inputs); ++j) {
    if (is_needless[j] && schema.inputs[j].kind == InputKind::logarithm) continue;
    kept.push_back(std::move(schema.inputs[j]));
    is_unused.push_back(is_needless[j]);
  }
  schema.inputs = std::move(kept);
  return is_unused;
}

void TrainingSet::learn(const RawRows& raw, std::vector<Index> order, const std::vector<Column>& columns,
                        const Runner& runner) {
  const bool may_warp = options_->family == Family::smoother && options_->update == Update::joint;
  Schema schema = columns.empty() ? plain_schema(raw.x.cols)
                                  : learn_schema(raw, order, columns, may_warp, *policy_, runner);
  const std::vector<bool> is_unused = has_inputs_of(schema, InputKind::logarithm)
                                          ? settle_logarithms(raw, order, schema, runner)
                                          : std::vector<bool>();
  load(raw, std::move(order), schema, is_unused, runner);
  if (has_inputs_of(schema, InputKind::effect))
    fit_effect_inputs({schema, *space_, *rows_, margin(), effect_folds(runner)}, *options_, objective_,
                      *policy_, runner);
  finish_schema(schema, space_->scaling);
  schema_ = std::make_shared<const Schema>(std::move(schema));
  imputer_ = std::make_shared<const Imputer>(learn_imputer(rows()));
}

void TrainingSet::adopt(const RawRows& raw, std::vector<Index> order, const Ensemble& model,
                        const Runner& runner) {
  schema_ = model.schema;
  imputer_ = model.imputer;
  space_ = std::make_shared<InputSpace>(*schema_, *policy_);
  space_->scaling = model.scaling;
  rows_.emplace(raw, std::move(order), *schema_, space_, runner);
  rows_->standardise(scaling(), objective_.has_log_link(), runner);
  objective_.measure_responses(rows());
  rows_->estimate_missing(raw, model.encoder());
  space_->geometry = Geometry(rows(), runner);
}

Vector TrainingSet::unclipped(const std::vector<double>& row) const {
  Vector z = Vector::Zero(rows().inputs());
  if (row.empty()) return z;
  Matrix inputs(1, z.size());
  Encoder{*schema_, scaling(), imputer_.get()}.encode(InputMatrix::row_major(row.data(), 1, count(row)),
                                                      output_view(inputs), "center");
  for (const Index j : space_->geometry.varying)
    z[j] = (inputs(0, j) - scaling().center[j]) / scaling().scale[j];
  return z;
}

}  // namespace ridgepursuit
