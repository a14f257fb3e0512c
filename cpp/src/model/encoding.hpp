#pragma once

#include <algorithm>
#include <cmath>

#include "ridgepursuit/schema.hpp"

// The one place where a raw cell becomes an input, for fitting and for prediction.
namespace ridgepursuit {

/// What a cell holds: the index of a level or of a gap, or one of the negative values below.
using CellState = std::int32_t;
constexpr CellState kNumber = -1;
constexpr CellState kUnseen = -2;
constexpr CellState kNewlyMissing = -3;

/// Throws an error that names the column, and `table`, for a cell that the column cannot hold.
[[noreturn]] void refuse_cell(const Column& column, double cell, const char* table);

inline CellState cell_state(const Column& column, double cell, const char* table) {
  if (column.kind == ColumnKind::unused) return kNumber;
  if (column.kind == ColumnKind::category) {
    if (std::isnan(cell))
      return column.missing_level >= 0 ? static_cast<CellState>(column.missing_level) : kNewlyMissing;
    if (cell == kUnseenLevel) return kUnseen;
    if (!(cell >= 0 && cell < static_cast<double>(column.levels.size())) ||
        static_cast<CellState>(cell) != cell)
      refuse_cell(column, cell, table);
    return static_cast<CellState>(cell);
  }
  if (std::isnan(cell)) return column.gaps.empty() ? kNewlyMissing : 0;
  if (std::isinf(cell)) refuse_cell(column, cell, table);
  for (std::size_t gap = 0; gap < column.gaps.size(); ++gap) {
    if (cell == column.gaps[gap]) return static_cast<CellState>(gap);
  }
  return kNumber;
}

inline double input_value(const Input& input, double cell, CellState state) {
  switch (input.kind) {
    case InputKind::value:
      return state == kNumber ? cell : input.fill;
    case InputKind::logarithm:
      return state == kNumber ? std::log(std::clamp(input.sign * cell + input.shift, input.floor, 1e308))
                              : input.fill;
    case InputKind::marker:
      return state == input.index ? 1 : 0;
    case InputKind::level:
      if (state >= 0) return state == input.index ? 1 : 0;
      break;
    case InputKind::effect:
      if (state >= 0) return input.effects[state];
      break;
  }
  return state == kUnseen ? input.unseen : input.fill;
}

/// The derivative of an input by its column, where the input has this value.
double input_slope(const Input& input, double value);

/// Columns x0, x1, ... that are their own inputs.
Schema plain_schema(Index columns);

/// Whether every finite raw row is its own encoding.
bool is_plain(const Schema& schema);

/// Whether encoding can safely rely on every index and value.
bool is_sound(const Schema& schema);

}  // namespace ridgepursuit
