#pragma once

#include "data/row_source.hpp"

namespace ridgepursuit {

/// What all rows of positive weight hold in one column.
struct ColumnSurvey {
  bool has_missing = false;
  /// Of the cells that are not missing; low > high if there are none.
  double low = kInfinity;
  double high = -kInfinity;
};

/// Throws if a number is infinite, or a category's cell is not a listed level.
std::vector<ColumnSurvey> survey_columns(const RawRows& raw, const std::vector<Column>& columns,
                                         const Runner& runner);

}  // namespace ridgepursuit
