#include "data/row_order.hpp"

#include "base/sort.hpp"

namespace ridgepursuit {
namespace {

/// Places whose rows tie in all columns before `column`.
struct Run {
  Index first, size, column;
};

/// Sorts by each column in turn, going on to the next only within runs of ties.
class RowSorter {
 public:
  /// Rows that tie in the first `identifying` columns are copies.
  RowSorter(SortedRows& sorted, std::vector<InputVector> columns, Index identifying)
      : sorted_(&sorted), columns_(std::move(columns)), identifying_(identifying) {}

  void sort(const Runner& runner) {
    constexpr Index kShortRun = 32;
    pending_.push_back({0, count(sorted_->rows), 0});
    for (Index visited = 0; !pending_.empty(); ++visited) {
      const Run run = pending_.back();
      pending_.pop_back();
      if (visited % 256 == 0) runner.poll();
      if (run.size <= kShortRun || run.column >= identifying_) {
        sort_by_comparing(run);
      } else {
        sort_by_one_column(run, runner);
      }
    }
  }

 private:
  /// The first column from `column` on in which two rows differ, or the number of columns.
  Index difference(Index a, Index b, Index column) const {
    while (column < count(columns_) && sort_key(columns_[column][a]) == sort_key(columns_[column][b]))
      ++column;
    return column;
  }

  void sort_by_comparing(const Run& run) {
    Index* const part = sorted_->rows.data() + run.first;
    std::sort(part, part + run.size, [&](Index a, Index b) {
      const Index c = difference(a, b, run.column);
      return c < count(columns_) && sort_key(columns_[c][a]) < sort_key(columns_[c][b]);
    });
    for (Index i = 1; i < run.size; ++i)
      sorted_->is_copy[run.first + i] = difference(part[i - 1], part[i], run.column) >= identifying_;
  }

  void sort_by_one_column(const Run& run, const Runner& runner) {
    Index* const part = sorted_->rows.data() + run.first;
    const Vector keys =
        Vector::NullaryExpr(run.size, [&](Index i) { return sort_key(columns_[run.column][part[i]]); });
    const KeyedRows sorted = sort_keys(view(keys), runner);
    runner.for_blocks(run.size, 4096, 3, [&](Index first, Index size) {
      for (Index i = first; i < first + size; ++i) sorted[i].row = part[sorted[i].row];
    });
    for (Index i = 0, start = 0; i < run.size; ++i) {
      part[i] = sorted[i].row;
      if (i + 1 < run.size && sorted[i + 1].key == sorted[i].key) continue;
      if (i > start) pending_.push_back({run.first + start, i + 1 - start, run.column + 1});
      start = i + 1;
    }
  }

  SortedRows* sorted_;
  std::vector<InputVector> columns_;
  Index identifying_;
  std::vector<Run> pending_;
};

}  // namespace

SortedRows::SortedRows(const Data& data, const Runner& runner) {
  rows.reserve(data.x.rows);
  for (Index i = 0; i < data.x.rows; ++i) {
    if (data.weights.data == nullptr || data.weights[i] > 0) rows.push_back(i);
  }
  is_copy.resize(rows.size());
  for (Index k = 0; k < data.y.cols; ++k) cells.push_back(data.y.column(k));
  for (Index j = 0; j < data.x.cols; ++j) {
    if (data.columns.empty() || data.columns[j].kind != ColumnKind::unused) cells.push_back(data.x.column(j));
  }
  std::vector<InputVector> columns = cells;
  for (const InputVector labels : {data.groups, data.time}) {
    if (labels.data != nullptr) columns.push_back(labels);
  }
  const Index identifying = count(columns);
  if (data.weights.data != nullptr) columns.push_back(data.weights);
  RowSorter(*this, std::move(columns), identifying).sort(runner);
}

std::vector<Index> shuffled(std::vector<Index> rows, Random& random, const Runner& runner) {
  for (Index i = count(rows) - 1; i > 0; --i) {
    std::swap(rows[i], rows[random.below(i + 1)]);
    if (i % 65536 == 0) runner.poll();
  }
  return rows;
}

}  // namespace ridgepursuit
