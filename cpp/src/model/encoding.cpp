#include "model/encoding.hpp"

#include <stdexcept>

#include "base/linalg.hpp"

namespace ridgepursuit {
namespace {

bool suits_column(const Input& input, const Column& column) {
  const bool is_numeric = column.kind == ColumnKind::number || column.kind == ColumnKind::time;
  switch (input.kind) {
    case InputKind::value:
      return is_numeric;
    case InputKind::logarithm:
      return is_numeric && std::abs(input.sign) == 1 && std::isfinite(input.shift) && input.floor > 0 &&
             input.floor < 1e308;
    case InputKind::marker:
      return column.kind != ColumnKind::category;
    case InputKind::level:
      return column.kind == ColumnKind::category;
    case InputKind::effect:
      break;
  }
  return column.kind == ColumnKind::category && input.effects.size() == column.levels.size() &&
         std::all_of(input.effects.begin(), input.effects.end(), [](double e) { return std::isfinite(e); });
}

}  // namespace

void refuse_cell(const Column& column, double cell, const char* table) {
  const std::string what = std::isinf(cell) ? "infinity" : "a number that is no level's index";
  throw std::invalid_argument(std::string(table) + " contains " + what + " in column '" + column.name + "'");
}

double input_slope(const Input& input, double value) {
  if (input.kind == InputKind::logarithm)
    return value > std::log(input.floor) ? input.sign * std::exp(-value) : 0;
  return input.kind == InputKind::value ? 1 : 0;
}

Schema plain_schema(Index columns) {
  Schema schema;
  for (Index j = 0; j < columns; ++j) {
    schema.columns.push_back({"x" + std::to_string(j)});
    schema.inputs.push_back({schema.columns.back().name, j});
  }
  return schema;
}

bool is_plain(const Schema& schema) {
  if (schema.inputs.size() != schema.columns.size()) return false;
  for (Index j = 0; j < count(schema.inputs); ++j) {
    const Input& input = schema.inputs[j];
    if (input.column != j || input.kind != InputKind::value || !schema.columns[j].gaps.empty()) return false;
  }
  return true;
}

bool is_sound(const Schema& schema) {
  Index last_column = 0;
  for (const Input& input : schema.inputs) {
    if (input.column < last_column || input.column >= count(schema.columns) || !std::isfinite(input.fill) ||
        !std::isfinite(input.unseen) || !std::isfinite(input.spread) ||
        !suits_column(input, schema.columns[input.column]))
      return false;
    last_column = input.column;
  }
  return std::all_of(schema.columns.begin(), schema.columns.end(),
                     [](const Column& column) { return column.missing_level < count(column.levels); });
}

}  // namespace ridgepursuit
