#include "data/close_rows.hpp"

#include "base/sort.hpp"

namespace ridgepursuit {
namespace {

/// Halves a set of points again and again, each time across a long chord.
class ClusterTree {
 public:
  /// A point is a column.
  ClusterTree(Matrix points, Index most_rows, const Runner& runner)
      : points_(std::move(points)), most_rows_(most_rows), runner_(&runner), labels_(points_.cols()) {
    divide(indices(points_.cols()));
  }

  const std::vector<Index>& labels() const { return labels_; }

 private:
  /// Each row's product with a direction.
  Vector along(const std::vector<Index>& rows, const Vector& direction) const {
    return Vector::NullaryExpr(count(rows), [&](Index i) { return points_.col(rows[i]).dot(direction); });
  }

  /// Runs between the two ends of the rows, as seen along the line through the first and the last.
  Vector chord(const std::vector<Index>& rows) const {
    const Vector t = along(rows, points_.col(rows.front()) - points_.col(rows.back()));
    const auto [least, most] = std::minmax_element(t.begin(), t.end());
    return points_.col(rows[most - t.begin()]) - points_.col(rows[least - t.begin()]);
  }

  void divide(const std::vector<Index>& rows) {  // NOLINT(misc-no-recursion): its depth is logarithmic.
    const Index n = count(rows);
    if (n <= most_rows_) {
      for (const Index row : rows) labels_[row] = clusters_;
      ++clusters_;
      return;
    }
    const Vector t = along(rows, chord(rows));
    const KeyedRows sorted = sort_keys(view(t), *runner_);
    // The cut is at the widest gap in the middle half, so that it parts no tight clump.
    const auto gap = [&](Index above) { return sorted[above].key - sorted[above - 1].key; };
    Index cut = n / 2;
    for (Index i = ceil_div(n, 4); i <= n - ceil_div(n, 4); ++i) cut = gap(i) > gap(cut) ? i : cut;
    std::array<std::vector<Index>, 2> sides;
    for (Index i = 0; i < n; ++i) sides[i < cut ? 0 : 1].push_back(rows[sorted[i].row]);
    for (const std::vector<Index>& side : sides) divide(side);
  }

  Matrix points_;
  Index most_rows_;
  const Runner* runner_;
  std::vector<Index> labels_;
  Index clusters_ = 0;
};

}  // namespace

std::vector<Index> clusters_of_close_rows(const std::vector<RankedColumn>& columns, Index most_rows,
                                          const Runner& runner) {
  Matrix points(count(columns), columns[0].ranks.size());
  for (Index j = 0; j < count(columns); ++j) points.row(j) = columns[j].ranks;
  return ClusterTree(std::move(points), most_rows, runner).labels();
}

}  // namespace ridgepursuit
