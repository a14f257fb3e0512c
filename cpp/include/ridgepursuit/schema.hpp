#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ridgepursuit/views.hpp"

// A *raw row* has one number for each of the user's columns: the value, the days since 1970 of a time, or the
// index of a category's level. NaN is a missing cell, and kUnseenLevel a level that the model does not list.
// The schema turns a raw row into *inputs*, the numbers that the terms' directions weigh.
namespace ridgepursuit {

constexpr double kUnseenLevel = -1;

/// The cells of an unused column are never read.
enum class ColumnKind : std::uint8_t { number, time, category, unused };

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  std::vector<std::string> levels = {};

  /// Set by the fit: the level that a missing cell has, or -1 if training had none.
  Index missing_level = -1;
  /// Set by the fit: the cells that stood for no number in training. NaN comes first, if there was one, and
  /// then far codes such as -9999. A missing cell counts as the first.
  std::vector<double> gaps = {};

  /// The cell for a label: its level's index, or kUnseenLevel.
  double cell_of(std::string_view label) const {
    for (std::size_t level = 0; level < levels.size(); ++level) {
      if (levels[level] == label) return static_cast<double>(level);
    }
    return kUnseenLevel;
  }
};

enum class InputKind : std::uint8_t {
  /// The cell itself.
  value,
  /// log(max(sign cell + shift, floor))
  logarithm,
  /// 1 if the cell is the column's gap `index`, and 0 otherwise.
  marker,
  /// 1 if the cell is level `index`, and 0 otherwise.
  level,
  /// The entry of `effects` for the cell's level.
  effect
};

struct Input {
  std::string name;
  Index column = 0;
  InputKind kind = InputKind::value;
  Index index = 0;
  /// The input for a gap or a missing cell, and for an unseen level.
  double fill = 0;
  double unseen = 0;

  double sign = 1;
  double shift = 0;
  double floor = 0;

  std::vector<double> effects = {};
  /// The standard deviation of an unseen level's effect.
  double spread = 0;
};

/// Inputs stand in the order of their columns.
struct Schema {
  std::vector<Column> columns;
  std::vector<Input> inputs;
};

}  // namespace ridgepursuit
