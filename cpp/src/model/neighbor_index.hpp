#pragma once

#include <cstdint>

#include "base/linalg.hpp"

namespace ridgepursuit {

/// How the scaled gaps along the bands add up to a distance.
enum class Metric : std::uint8_t { absolute, squared };

/// Finds the rows nearest to a point. The rows are split at medians into *cells*, and a search reads only the
/// cells with the nearest centres, which are indexed in the same way.
/// Coordinates are rounded to 16 bits, so that every CPU finds the same rows.
class NeighborIndex {
 public:
  static constexpr Index kCellRows = 64;
  /// Says whether a row may be found.
  using Filter = std::function<bool(Index)>;

  /// `points` is bands by rows. A band of scale 0 is ignored.
  NeighborIndex(const FloatMatrixRef& points, const Vector& scales, Metric metric, const Runner& runner);

  /// At most `size` rows, nearest first, from `cells` cells; from more if the filter leaves too few.
  std::vector<Index> nearest(const VectorRef& point, Index size, Index cells,
                             const Filter& filter = {}) const;

 private:
  using Codes = MatrixOf<std::int16_t>;

  struct Level {
    /// The items, cell after cell.
    std::vector<std::int32_t> items;
    /// A column for each cell and each of its bands.
    Eigen::Matrix<std::int16_t, kCellRows, Eigen::Dynamic> tiles;
  };

  std::int16_t code(double coordinate, Index band) const;
  /// Adds the level that holds these items, and returns the centres of its cells.
  Codes add_level(const Codes& codes, const Runner& runner);
  std::vector<Index> search(const Level& level, const std::vector<Index>& cells, const std::int16_t* point,
                            Index size, const Filter& filter) const;

  Metric metric_;
  std::vector<Index> bands_;
  /// By used band: the range that is coded, and the codes for each unit of it.
  Array low_, high_, unit_;
  /// The rows, the centres of their cells, and so on up to a single cell.
  std::vector<Level> levels_;
};

}  // namespace ridgepursuit
