#include "data/learn_schema.hpp"

#include <array>
#include <charconv>

#include "base/require.hpp"
#include "base/sort.hpp"
#include "base/statistics.hpp"
#include "data/column_profile.hpp"
#include "data/survey.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {
namespace {

constexpr const char* kMissingName = "(missing)";

/// The shortest text that reads back as this number.
std::string number_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

/// The shift is given to three digits of the least argument, which is all that a logarithm can tell apart.
std::string logarithm_name(const std::string& column, const Input& input, const DataPolicy& policy) {
  const double exponent = std::floor(std::log10(input.floor / policy.logarithm_floor)) - 2;
  const double power = std::pow(10.0, std::abs(exponent));
  const double shift =
      exponent < 0 ? std::round(input.shift * power) / power : std::round(input.shift / power) * power;
  if (input.sign < 0) return "log(" + (shift == 0 ? "-" : number_text(shift) + " - ") + column + ")";
  return "log(" + column + (shift == 0 ? "" : (shift < 0 ? " - " : " + ") + number_text(std::abs(shift))) +
         ")";
}

/// Divides a logarithm's argument by a power of two near its floor. That only moves the input, and makes its
/// rounding, and so the fit, independent of the column's units.
Input without_units(Input input) {
  const int exponent = std::ilogb(input.floor);
  for (double* number : {&input.sign, &input.shift, &input.floor}) *number = std::ldexp(*number, -exponent);
  return input;
}

void sort_numbers(std::vector<double>& numbers, const Runner& runner) {
  const KeyedRows sorted = sort_keys({numbers.data(), count(numbers)}, runner);
  for (Index i = 0; i < count(numbers); ++i) numbers[i] = sorted[i].key;
}

/// The first numbers of a shuffled column, in ascending order.
std::vector<double> profile(InputVector cells, const std::vector<Index>& order, const DataPolicy& policy,
                            const Runner& runner) {
  std::vector<double> numbers;
  for (auto row = order.begin(); row != order.end() && count(numbers) < policy.profile_rows; ++row) {
    if (!std::isnan(cells[*row])) numbers.push_back(cells[*row]);
  }
  sort_numbers(numbers, runner);
  return numbers;
}

/// A rare code is absent from a profile, or stands in it only once. This gives it all of the column's far
/// cells.
std::vector<double> with_far_cells(std::vector<double> numbers, const RawRows& raw, Index column,
                                   const ColumnSurvey& survey, const DataPolicy& policy,
                                   const Runner& runner) {
  if (count(numbers) < policy.profile_rows) return numbers;
  const double middle = numbers[numbers.size() / 2];
  const auto beyond = [&](double edge) { return edge + policy.code_gap_in_distances * (edge - middle); };
  const double low = beyond(numbers[policy.most_codes]);
  const double high = beyond(numbers[count(numbers) - 1 - policy.most_codes]);
  if (!(survey.low < low || survey.high > high)) return numbers;
  const auto is_far = [&](double cell) { return cell < low || cell > high; };
  numbers.erase(std::remove_if(numbers.begin(), numbers.end(), is_far), numbers.end());
  for (Index i = 0; i < raw.x.rows; ++i) {
    if (is_far(raw.x(i, column)) && raw.counts(i)) numbers.push_back(raw.x(i, column));
  }
  sort_numbers(numbers, runner);
  return numbers;
}

/// A numeric column's inputs are its value, perhaps a logarithm, and a marker for each gap.
std::vector<Input> number_inputs(const Column& column, std::vector<double> numbers, bool suggests_logarithm,
                                 const DataPolicy& policy) {
  const auto is_code = [&](double value) { return cell_state(column, value, "X") != kNumber; };
  const auto others_end = std::remove_if(numbers.begin(), numbers.end(), is_code);
  // A column of nearly one value may have had its only others beyond the profile.
  if (others_end != numbers.begin()) numbers.erase(others_end, numbers.end());
  const double middle = numbers[(numbers.size() - 1) / 2] / 2 + numbers[numbers.size() / 2] / 2;
  std::vector<Input> inputs{{column.name}};
  const bool may_warp = suggests_logarithm && column.kind == ColumnKind::number;
  if (std::optional<Input> logarithm = may_warp ? suggest_logarithm(numbers, policy) : std::nullopt) {
    logarithm->name = logarithm_name(column.name, *logarithm, policy);
    inputs.push_back(without_units(std::move(*logarithm)));
  }
  for (Input& input : inputs) input.fill = input_value(input, middle, kNumber);
  for (Index gap = 0; gap < count(column.gaps); ++gap) {
    const std::string what = gap == 0 ? kMissingName : "(code " + number_text(column.gaps[gap]) + ")";
    inputs.push_back({column.name + " " + what, 0, InputKind::marker, gap});
  }
  return inputs;
}

/// An input for each level; the first of exactly two needs none. An unseen level is their even mixture.
std::vector<Input> level_inputs(const Column& column) {
  const Index levels = count(column.levels);
  std::vector<Input> inputs;
  for (Index level = levels == 2 ? 1 : 0; level < levels; ++level)
    inputs.push_back(
        {column.name + "=" + column.levels[level], 0, InputKind::level, level, 0, 1 / real(levels)});
  return inputs;
}

std::vector<Input> effect_inputs(const Column& column, Index effects) {
  std::vector<Input> inputs;
  for (Index k = 0; k < effects; ++k) {
    const std::string number = effects > 1 ? " " + std::to_string(k) : "";
    inputs.push_back({column.name + " (level effect" + number + ")", 0, InputKind::effect, k});
  }
  return inputs;
}

/// The categories with the fewest levels get an input for each, as far as the policy allows.
void add_category_inputs(const std::vector<Column>& columns, Index rows, Index outputs,
                         const DataPolicy& policy, std::vector<std::vector<Input>>& inputs) {
  const Index effects = std::min(outputs, policy.most_effects_per_level);
  Index spare = policy.most_level_inputs;
  for (const Index j :
       ascending_by(count(columns), [&](Index k) { return real(count(columns[k].levels)); })) {
    if (columns[j].kind != ColumnKind::category) continue;
    const Index levels = count(columns[j].levels);
    spare -= levels;
    const bool has_rows = levels <= policy.few_levels || rows >= policy.least_rows_per_level * levels;
    const bool has_weights = levels <= effects + 1 || (has_rows && spare >= 0);
    inputs[j] = has_weights ? level_inputs(columns[j]) : effect_inputs(columns[j], effects);
  }
}

Schema joined(std::vector<Column> columns, std::vector<std::vector<Input>> by_column) {
  Schema schema{std::move(columns), {}};
  for (Index j = 0; j < count(by_column); ++j) {
    for (Input& input : by_column[j]) {
      input.column = j;
      schema.inputs.push_back(std::move(input));
    }
  }
  // A model needs an input, if only one that is always zero.
  if (schema.inputs.empty()) schema.inputs.push_back({schema.columns[0].name, 0, InputKind::marker});
  return schema;
}

}  // namespace

Schema learn_schema(const RawRows& raw, const std::vector<Index>& order, std::vector<Column> columns,
                    bool suggests_logarithms, const DataPolicy& policy, const Runner& runner) {
  const std::vector<ColumnSurvey> surveys = survey_columns(raw, columns, runner);
  std::vector<std::vector<Input>> inputs(columns.size());
  const double work = 20 * real(count(columns) * std::min(count(order), policy.profile_rows));
  runner.for_each(count(columns), work, [&](Index j) {
    Column& column = columns[j];
    column.missing_level = -1;
    column.gaps.clear();
    if (surveys[j].low > surveys[j].high) column.kind = ColumnKind::unused;
    if (column.kind == ColumnKind::unused) return;
    if (column.kind != ColumnKind::category) {
      std::vector<double> numbers = profile(raw.x.column(j), order, policy, runner);
      column.gaps = find_codes(with_far_cells(numbers, raw, j, surveys[j], policy, runner), policy);
      if (surveys[j].has_missing) column.gaps.insert(column.gaps.begin(), kNaN);
      inputs[j] = number_inputs(column, std::move(numbers), suggests_logarithms, policy);
    } else if (surveys[j].has_missing) {
      column.missing_level = count(column.levels);
      column.levels.emplace_back(kMissingName);
    }
  });
  add_category_inputs(columns, count(order), raw.y.cols, policy, inputs);
  Schema schema = joined(std::move(columns), std::move(inputs));
  std::vector<Input>& all = schema.inputs;
  const auto is_logarithm = [](const Input& input) { return input.kind == InputKind::logarithm; };
  if (count(all) > kMaxInputs) all.erase(std::remove_if(all.begin(), all.end(), is_logarithm), all.end());
  require(count(all) <= kMaxInputs,
          "X's columns, with their levels and the markers of their missing cells, give " +
              std::to_string(all.size()) + " inputs; the limit is " + std::to_string(kMaxInputs));
  return schema;
}

void finish_schema(Schema& schema, Scaling& scaling) {
  for (Index j = 0; j < count(schema.inputs); ++j) {
    Input& input = schema.inputs[j];
    if (schema.columns[input.column].gaps.empty()) input.fill = scaling.center[j];
    if (input.kind != InputKind::logarithm) continue;
    const double factor = std::abs(input.sign);
    for (double* number : {&input.sign, &input.shift, &input.floor}) *number /= factor;
    for (double* value : {&input.fill, &scaling.center[j], &scaling.clip_low[j], &scaling.clip_high[j],
                          &scaling.seen_low[j], &scaling.seen_high[j]})
      *value -= std::log(factor);
  }
}

}  // namespace ridgepursuit
