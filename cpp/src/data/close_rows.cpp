#include "data/close_rows.hpp"

#include "base/indexing.hpp"
#include "base/sort.hpp"

namespace ridgepursuit {
namespace {

/// Neighbours are sought only within cells of this many rows, which finds most of them in linear time.
constexpr Index kCellRows = 400;

struct Edge {
  double squared_length = kInfinity;
  Index from = 0;
  Index to = 0;
};

/// The rows in order along their longest axis, which a few power iterations find well enough.
std::vector<Index> along_longest_axis(const Matrix& points, const std::vector<Index>& rows,
                                      const Runner& runner) {
  Matrix centered = rows_of(points, rows);
  centered.rowwise() -= centered.colwise().mean();
  Vector t = product(centered, centered.row(0).transpose());
  for (int iteration = 0; iteration < 3; ++iteration) t = product(centered, cross(centered, t).normalized());
  const KeyedRows sorted = sort_keys(view(t), runner);
  std::vector<Index> order(rows.size());
  for (Index i = 0; i < count(rows); ++i) order[i] = rows[sorted[i].row];
  return order;
}

std::vector<std::vector<Index>> cells_of(const Matrix& points, const Runner& runner) {
  std::vector<std::vector<Index>> cells{indices(points.rows())};
  while (count(cells.back()) > kCellRows) {
    std::vector<std::vector<Index>> halves(2 * cells.size());
    runner.for_each(count(cells), 5 * real(points.size()), [&](Index k) {
      const std::vector<Index> order = along_longest_axis(points, cells[k], runner);
      const auto middle = order.begin() + count(order) / 2;
      halves[2 * k].assign(order.begin(), middle);
      halves[2 * k + 1].assign(middle, order.end());
    });
    cells = std::move(halves);
  }
  return cells;
}

/// Writes each row's edges to its nearest neighbours in the cell, shortest first, from place `neighbors` *
/// row.
void find_edges(const Matrix& points, const std::vector<Index>& cell, Index neighbors,
                std::vector<Edge>& edges) {
  const Matrix own = rows_of(points, cell);
  const Matrix products = product(own, Matrix(own.transpose()));
  const Vector squares = products.diagonal();
  for (Index i = 0; i < count(cell); ++i) {
    Edge* const nearest = &edges[neighbors * cell[i]];
    for (Index other = 0; other < count(cell); ++other) {
      Edge edge{squares[i] + squares[other] - 2 * products(other, i), cell[i], cell[other]};
      if (edge.squared_length >= nearest[neighbors - 1].squared_length || other == i) continue;
      for (Index k = 0; k < neighbors; ++k) {
        if (edge.squared_length < nearest[k].squared_length) std::swap(edge, nearest[k]);
      }
    }
  }
}

std::vector<Edge> near_copies(const std::vector<Edge>& edges, const DataPolicy& policy) {
  std::vector<Edge> kept;
  for (const Edge& edge : edges) {
    const Edge& last = edges[policy.linked_neighbors * (edge.from + 1) - 1];
    if (edge.squared_length < square(policy.near_copy_distance) * last.squared_length) kept.push_back(edge);
  }
  return kept;
}

/// Kruskal's algorithm, with a limit on each tree's size. A row's label is its tree's root.
std::vector<Index> linked(const std::vector<Edge>& edges, Index rows, Index most_rows, const Runner& runner) {
  std::vector<Index> parents = indices(rows);
  std::vector<Index> sizes(rows, 1);
  const auto root = [&](Index row) {
    while (parents[row] != row) row = parents[row];
    return row;
  };
  const Vector lengths = Vector::NullaryExpr(count(edges), [&](Index k) { return edges[k].squared_length; });
  const KeyedRows sorted = sort_keys(view(lengths), runner);
  for (Index k = 0; k < count(edges); ++k) {
    const Index a = root(edges[sorted[k].row].from);
    const Index b = root(edges[sorted[k].row].to);
    if (a == b || sizes[a] + sizes[b] > most_rows) continue;
    parents[a] = b;
    sizes[b] += sizes[a];
  }
  for (Index row = 0; row < rows; ++row) parents[row] = root(row);
  return parents;
}

}  // namespace

std::vector<Index> clusters_of_close_rows(const std::vector<RankedColumn>& columns, Index most_rows,
                                          const DataPolicy& policy, const Runner& runner) {
  // On this grid all products are exact, so that every CPU finds the same neighbours.
  constexpr double kGrid = 65536;
  const Index rows = columns[0].ranks.size();
  Matrix points(rows, count(columns));
  for (Index j = 0; j < count(columns); ++j) {
    // A subject keeps its coarse traits, while fine columns drift, so the coarse ones count for more.
    const double weight = std::sqrt(std::sqrt(columns[j].tie_share + square(policy.chance_share)));
    points.col(j) = (kGrid * weight * columns[j].ranks.normalized().array()).round();
  }
  const std::vector<std::vector<Index>> cells = cells_of(points, runner);
  std::vector<Edge> edges(policy.linked_neighbors * rows);
  runner.for_each(count(cells), real(rows * kCellRows),
                  [&](Index k) { find_edges(points, cells[k], policy.linked_neighbors, edges); });
  double tie_share = 0;
  for (const RankedColumn& column : columns) tie_share += column.tie_share / real(count(columns));
  return linked(tie_share > policy.coarse_tie_share ? edges : near_copies(edges, policy), rows, most_rows,
                runner);
}

}  // namespace ridgepursuit
