#include "data/survey.hpp"

namespace ridgepursuit {
namespace {

/// The least and greatest cell of each column, and a sum that is NaN if one of its cells is.
struct Extremes {
  explicit Extremes(Index columns = 0)
      : low(columns, kInfinity), high(columns, -kInfinity), probe(columns, 0) {}

  void add(Index j, double cell) {
    low[j] = cell < low[j] ? cell : low[j];
    high[j] = cell > high[j] ? cell : high[j];
    probe[j] += 0 * cell;
  }

  void add_rows(const RawRows& raw, Index first, Index size) {
    const auto counts = [&](Index i) { return raw.weights.data == nullptr || raw.weights[i] > 0; };
    if (raw.x.row_stride != 1) {
      for (Index i = first; i < first + size; ++i) {
        for (Index j = 0, end = counts(i) ? raw.x.cols : 0; j < end; ++j) add(j, raw.x(i, j));
      }
      return;
    }
    // Columns take turns, because each one's comparisons wait for the last.
    constexpr Index kWidth = 8;
    for (Index left = 0; left < raw.x.cols; left += kWidth) {
      const Index right = std::min(left + kWidth, raw.x.cols);
      for (Index i = first; i < first + size; ++i) {
        for (Index j = left, end = counts(i) ? right : 0; j < end; ++j) add(j, raw.x(i, j));
      }
    }
  }

  std::vector<double> low, high, probe;
};

}  // namespace

std::vector<ColumnSurvey> survey_columns(const RawRows& raw, const std::vector<Column>& columns,
                                         const Runner& runner) {
  std::vector<ColumnSurvey> surveys(columns.size());
  for (const Extremes& part :
       runner.map_parts(raw.x.rows, 2048, real(raw.x.cols), [&](Index first, Index size) {
         Extremes extremes(raw.x.cols);
         extremes.add_rows(raw, first, size);
         return extremes;
       })) {
    for (Index j = 0; j < raw.x.cols; ++j) {
      surveys[j] = {surveys[j].has_missing || std::isnan(part.probe[j]),
                    std::min(surveys[j].low, part.low[j]), std::max(surveys[j].high, part.high[j])};
    }
  }
  for (Index j = 0; j < raw.x.cols; ++j) {
    if (surveys[j].low > surveys[j].high) continue;
    for (const double cell : {surveys[j].low, surveys[j].high}) {
      if (cell_state(columns[j], cell, raw.name) == kUnseen) refuse_cell(columns[j], cell, raw.name);
    }
  }
  return surveys;
}

}  // namespace ridgepursuit
