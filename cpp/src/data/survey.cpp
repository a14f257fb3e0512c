#include "data/survey.hpp"

namespace ridgepursuit {
namespace {

/// The least and greatest cell of each column, and a sum that is NaN if one of its cells is.
struct Extremes {
  explicit Extremes(Index columns = 0)
      : low(columns, kInfinity), high(columns, -kInfinity), probe(columns, 0) {}

  /// Adds one cell of each column.
  void add_row(const double* __restrict cells, Index stride) {
    double* __restrict const lows = low.data();
    double* __restrict const highs = high.data();
    double* __restrict const probes = probe.data();
    const auto add = [&](Index j, double cell) {
      lows[j] = lows[j] > cell ? cell : lows[j];
      highs[j] = highs[j] < cell ? cell : highs[j];
      probes[j] += 0 * cell;
    };
    const Index columns = count(low);
    for (Index j = 0; stride == 1 && j < columns; ++j) add(j, cells[j]);
    for (Index j = 0; stride != 1 && j < columns; ++j) add(j, cells[j * stride]);
  }

  void merge(Index j, const Extremes& other, Index k) {
    low[j] = std::min(low[j], other.low[k]);
    high[j] = std::max(high[j], other.high[k]);
    probe[j] += other.probe[k];
  }

  std::vector<double> low, high, probe;
};

Extremes find_extremes(const RawRows& raw, Index first, Index end) {
  // A stored column is read as rows of this many lanes.
  constexpr Index kLanes = 32;
  Extremes extremes(raw.x.cols);
  if (raw.x.row_stride == 1 && raw.weights.data == nullptr) {
    const Index whole = (end - first) / kLanes * kLanes;
    for (Index j = 0; j < raw.x.cols; ++j) {
      Extremes lanes(kLanes);
      for (Index i = first; i < first + whole; i += kLanes) lanes.add_row(&raw.x(i, j), 1);
      for (Index k = 0; k < kLanes; ++k) extremes.merge(j, lanes, k);
    }
    first += whole;
  }
  for (Index i = first; i < end; ++i) {
    if (raw.counts(i)) extremes.add_row(&raw.x(i, 0), raw.x.col_stride);
  }
  return extremes;
}

}  // namespace

std::vector<ColumnSurvey> survey_columns(const RawRows& raw, const std::vector<Column>& columns,
                                         const Runner& runner) {
  Extremes all(raw.x.cols);
  const auto parts = runner.map_parts(raw.x.rows, 4096, real(raw.x.cols) / 2, [&](Index first, Index size) {
    return find_extremes(raw, first, first + size);
  });
  std::vector<ColumnSurvey> surveys;
  for (Index j = 0; j < raw.x.cols; ++j) {
    for (const Extremes& part : parts) all.merge(j, part, j);
    surveys.push_back({std::isnan(all.probe[j]), all.low[j], all.high[j]});
    if (surveys[j].low > surveys[j].high) continue;
    for (const double cell : {surveys[j].low, surveys[j].high}) {
      if (cell_state(columns[j], cell, raw.name) == kUnseen) refuse_cell(columns[j], cell, raw.name);
    }
  }
  return surveys;
}

}  // namespace ridgepursuit
