#include "data/row_order.hpp"

#include "base/random.hpp"
#include "base/sort.hpp"

namespace ridgepursuit {
namespace {

/// A missing cell sorts first.
double sort_key(double cell) { return std::isnan(cell) ? std::numeric_limits<double>::lowest() : cell; }

/// Sorts by each column in turn, going on to the next only within runs of ties.
void sort_rows(std::vector<Index>& rows, const std::vector<InputVector>& columns, const Runner& runner) {
  struct Run {
    Index first, size, column;
  };
  std::vector<Run> pending{{0, count(rows), 0}};
  for (Index visited = 0; !pending.empty(); ++visited) {
    const Run run = pending.back();
    pending.pop_back();
    if (visited % 256 == 0) runner.poll();
    Index* const part = rows.data() + run.first;
    if (run.size <= 32) {
      std::sort(part, part + run.size, [&](Index a, Index b) {
        Index c = run.column;
        while (c + 1 < count(columns) && sort_key(columns[c][a]) == sort_key(columns[c][b])) ++c;
        return sort_key(columns[c][a]) < sort_key(columns[c][b]);
      });
      continue;
    }
    const Vector keys =
        Vector::NullaryExpr(run.size, [&](Index i) { return sort_key(columns[run.column][part[i]]); });
    const KeyedRows sorted = sort_keys(view(keys), runner);
    runner.for_blocks(run.size, 4096, 3, [&](Index first, Index size) {
      for (Index i = first; i < first + size; ++i) sorted[i].row = part[sorted[i].row];
    });
    for (Index i = 0, start = 0; i < run.size; ++i) {
      part[i] = sorted[i].row;
      if (i + 1 < run.size && sorted[i + 1].key == sorted[i].key) continue;
      if (i > start && run.column + 1 < count(columns)) {
        pending.push_back({run.first + start, i + 1 - start, run.column + 1});
      }
      start = i + 1;
    }
  }
}

}  // namespace

std::vector<Index> shuffled_rows(InputMatrix x, InputMatrix y, InputVector weights,
                                 const std::vector<Column>& described, std::uint64_t seed,
                                 const Runner& runner) {
  std::vector<Index> rows;
  rows.reserve(x.rows);
  for (Index i = 0; i < x.rows; ++i) {
    if (weights.data == nullptr || weights[i] > 0) rows.push_back(i);
  }
  std::vector<InputVector> columns;
  columns.reserve(y.cols + x.cols + 1);
  for (Index k = 0; k < y.cols; ++k) columns.push_back(y.column(k));
  for (Index j = 0; j < x.cols; ++j) {
    if (described.empty() || described[j].kind != ColumnKind::unused) columns.push_back(x.column(j));
  }
  if (weights.data != nullptr) columns.push_back(weights);
  sort_rows(rows, columns, runner);
  Random random(seed);
  for (Index i = count(rows) - 1; i > 0; --i) {
    std::swap(rows[i], rows[random.below(i + 1)]);
    if (i % 65536 == 0) runner.poll();
  }
  return rows;
}

}  // namespace ridgepursuit
