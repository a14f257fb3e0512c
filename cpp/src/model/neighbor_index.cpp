#include "model/neighbor_index.hpp"

#include <array>
#include <cmath>

#include "base/memory.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kCellRows = NeighborIndex::kCellRows;
using Distances = std::array<std::int32_t, kCellRows>;

/// Keys order items by a number, and ties by the items themselves.
std::uint64_t key_of(std::int32_t number, std::int32_t item) {
  return static_cast<std::uint64_t>(number) << 32U | static_cast<std::uint32_t>(item);
}

/// The band along which a cell's worth of these items spreads most.
Index widest_band(const MatrixOf<std::int16_t>& codes, const std::int32_t* items) {
  using Sums = Eigen::Array<std::int64_t, Eigen::Dynamic, 1>;
  Sums sums = Sums::Zero(codes.rows());
  Sums squares = sums;
  for (Index i = 0; i < kCellRows; ++i) {
    sums += codes.col(items[i]).array().cast<std::int64_t>();
    squares += codes.col(items[i]).array().cast<std::int64_t>().square();
  }
  const Sums spreads = kCellRows * squares - sums.square();
  return std::max_element(spreads.begin(), spreads.end()) - spreads.begin();
}

/// Moves the `lower` items that are lowest along their widest band to the front. Both parts keep their order.
void split(const MatrixOf<std::int16_t>& codes, std::int32_t* items, Index size, Index lower) {
  const Index band = widest_band(codes, items);
  std::vector<std::uint64_t> keys(size);
  for (Index i = 0; i < size; ++i) keys[i] = key_of(codes(band, items[i]), items[i]);
  std::vector<std::uint64_t> ranked = keys;
  std::nth_element(ranked.begin(), ranked.begin() + lower, ranked.end());
  const std::uint64_t middle = ranked[lower];
  Index front = 0;
  Index back = lower;
  for (const std::uint64_t key : keys) {
    const bool is_lower = key < middle;
    items[is_lower ? front : back] = static_cast<std::int32_t>(key);
    front += is_lower ? 1 : 0;
    back += is_lower ? 0 : 1;
  }
}

/// The items in an order that makes each run of kCellRows a compact cell.
std::vector<std::int32_t> in_cells(const MatrixOf<std::int16_t>& codes, const Runner& runner) {
  const Index n = codes.cols();
  std::vector<std::int32_t> items(n);
  std::iota(items.begin(), items.end(), 0);
  const Index cells = ceil_div(n, kCellRows);
  for (Index parts = 1; parts < cells && codes.rows() > 0; parts *= 2) {
    runner.for_each(parts, 15 * real(n), [&](Index part) {
      const auto start = [&](Index half) { return std::min(cells * half / (2 * parts) * kCellRows, n); };
      const Index first = start(2 * part);
      const Index middle = start(2 * part + 1);
      const Index end = start(2 * part + 2);
      if (first < middle && middle < end) split(codes, &items[first], end - first, middle - first);
    });
  }
  return items;
}

/// It also fetches the next tile from memory.
template <Metric metric>
Distances distances_in(const std::int16_t* tile, const std::int16_t* next, const std::int16_t* point,
                       Index bands) {
  using Sum = std::conditional_t<metric == Metric::absolute, std::int16_t, std::int32_t>;
  std::array<Sum, kCellRows> sums{};
  for (Index b = 0; b < bands; ++b, tile += kCellRows) {
    prefetch(next + b * kCellRows, kCellRows);
    for (Index i = 0; i < kCellRows; ++i) {
      const auto gap = static_cast<std::int16_t>(tile[i] - point[b]);
      sums[i] = static_cast<Sum>(sums[i] + (metric == Metric::absolute ? std::abs(gap) : gap * gap));
    }
  }
  Distances distances;
  std::copy(sums.begin(), sums.end(), distances.begin());
  return distances;
}

}  // namespace

NeighborIndex::NeighborIndex(const FloatMatrixRef& points, const Vector& scales, Metric metric,
                             const Runner& runner)
    : metric_(metric) {
  // No distance within the coded ranges overflows. They reach this share of the rows' range beyond it.
  constexpr double kDiameter = 32000;
  constexpr double kMargin = 0.25;
  FloatVector least = points.col(0);
  FloatVector most = least;
  for (const auto& point : points.colwise()) {
    least = least.cwiseMin(point);
    most = most.cwiseMax(point);
  }
  for (Index b = 0; b < scales.size(); ++b) {
    if (scales[b] > 0 && least[b] < most[b]) bands_.push_back(b);
  }
  low_ = high_ = unit_ = Array::Zero(count(bands_));
  double diameter = 0;
  for (Index b = 0; b < count(bands_); ++b) {
    const double range = static_cast<double>(most[bands_[b]]) - least[bands_[b]];
    low_[b] = least[bands_[b]] - kMargin * range;
    high_[b] = most[bands_[b]] + kMargin * range;
    unit_[b] = scales[bands_[b]];
    const double length = unit_[b] * (high_[b] - low_[b]);
    diameter = metric == Metric::absolute ? diameter + length : std::hypot(diameter, length);
  }
  unit_ *= kDiameter / (diameter + 1e-300);

  Codes codes(count(bands_), points.cols());
  runner.for_blocks(points.cols(), 1024, 2 * real(codes.rows()), [&](Index first, Index size) {
    for (Index i = first; i < first + size; ++i) {
      for (Index b = 0; b < codes.rows(); ++b) codes(b, i) = code(points(bands_[b], i), b);
    }
  });
  for (codes = add_level(codes, runner); codes.cols() > 1;) codes = add_level(codes, runner);
}

std::int16_t NeighborIndex::code(double coordinate, Index band) const {
  const double within = std::max(low_[band], std::min(high_[band], coordinate));
  return static_cast<std::int16_t>((within - low_[band]) * unit_[band]);
}

NeighborIndex::Codes NeighborIndex::add_level(const Codes& codes, const Runner& runner) {
  const Index bands = codes.rows();
  Level& level = levels_.emplace_back(Level{in_cells(codes, runner), {}});
  Codes centers(bands, ceil_div(codes.cols(), kCellRows));
  level.tiles.resize(kCellRows, bands * centers.cols());
  runner.for_blocks(bands > 0 ? codes.cols() : 0, kCellRows, 2 * real(bands), [&](Index first, Index size) {
    auto tile = level.tiles.middleCols(first / kCellRows * bands, bands);
    tile.setZero();
    for (Index i = 0; i < size; ++i) tile.row(i) = codes.col(level.items[first + i]);
    for (Index b = 0; b < bands; ++b)
      centers(b, first / kCellRows) = static_cast<std::int16_t>(tile.col(b).cast<int>().sum() / size);
  });
  return centers;
}

std::vector<Index> NeighborIndex::search(const Level& level, const std::vector<Index>& cells,
                                         const std::int16_t* point, Index size, const Filter& filter) const {
  const Index bands = count(bands_);
  // The keys of the items that are nearer than the `size`th nearest was when they were last compared.
  std::vector<std::uint64_t> keys(2 * size + kCellRows);
  Index kept = 0;
  std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();
  const auto keep_nearest = [&] {
    std::nth_element(keys.begin(), keys.begin() + size - 1, keys.begin() + kept);
    kept = size;
    limit = keys[size - 1];
  };
  const auto tile_of = [&](Index cell) { return level.tiles.data() + cell * bands * kCellRows; };
  for (Index k = 0; k < count(cells); ++k) {
    const Index cell = cells[k];
    const std::int16_t* const tile = tile_of(cell);
    const Index next = cells[std::min(k + 1, count(cells) - 1)];
    prefetch(&level.items[next * kCellRows], std::min(kCellRows, count(level.items) - next * kCellRows));
    const Distances distances = metric_ == Metric::absolute
                                    ? distances_in<Metric::absolute>(tile, tile_of(next), point, bands)
                                    : distances_in<Metric::squared>(tile, tile_of(next), point, bands);
    std::int32_t least = distances[0];
    for (const std::int32_t distance : distances) least = std::min(least, distance);
    if (key_of(least, 0) > limit) continue;
    const Index before = kept;
    const Index filled = std::min(kCellRows, count(level.items) - cell * kCellRows);
    for (Index i = 0; i < filled; ++i) {
      const std::uint64_t key = key_of(distances[i], level.items[cell * kCellRows + i]);
      keys[kept] = key;
      kept += key < limit ? 1 : 0;
    }
    if (filter) {
      const auto is_refused = [&](std::uint64_t key) { return !filter(static_cast<std::int32_t>(key)); };
      kept = std::remove_if(keys.begin() + before, keys.begin() + kept, is_refused) - keys.begin();
    }
    if (kept >= 2 * size) keep_nearest();
  }
  if (kept > size) keep_nearest();
  std::sort(keys.begin(), keys.begin() + kept);
  std::vector<Index> found(kept);
  for (Index k = 0; k < kept; ++k) found[k] = static_cast<std::int32_t>(keys[k]);
  return found;
}

std::vector<Index> NeighborIndex::nearest(const VectorRef& point, Index size, Index cells,
                                          const Filter& filter) const {
  std::vector<std::int16_t> codes(bands_.size());
  for (Index b = 0; b < count(bands_); ++b) codes[b] = code(point[bands_[b]], b);
  for (;; cells *= 4) {
    std::vector<Index> found{0};
    // Each level up needs fewer cells, since the one below keeps only a few of their items.
    for (Index k = count(levels_) - 1; k > 0; --k)
      found = search(levels_[k], found, codes.data(), ceil_div(cells, k * k), {});
    found = search(levels_[0], found, codes.data(), size, filter);
    if (count(found) == size || cells * kCellRows >= count(levels_[0].items)) return found;
  }
}

}  // namespace ridgepursuit
