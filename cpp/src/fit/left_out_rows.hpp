#pragma once

#include <array>

#include "fit/bag.hpp"
#include "model/kriging.hpp"

namespace ridgepursuit {

/// Training rows as queries. Each sees the fits of a bag that held it out, and none of the rows that a new one
/// would lack. The queries are in two *halves*, so that what is tuned on one can be judged on the other.
class LeftOutRows {
 public:
  /// The kriging, which has its rows, and the set outlive it.
  LeftOutRows(const Kriging& kriging, const std::vector<BagResult>& bags, const TrainingSet& set,
              const Policy& policy, const Runner& runner);

  const KrigedRows& rows() const { return *rows_; }
  /// In random order.
  const std::vector<Index>& half(Index which) const { return halves_[which]; }
  /// The link values of each row's bag, and their error on the kriged scale.
  const Matrix& link_values() const { return eta_; }
  double global_error(Index row) const;

  /// Whether units were found that may or may not come again. Given ones never do.
  bool may_know_units() const { return units_.kind == HoldOut::shared_values; }
  /// The row's neighbours are of other units, unless its own counts as known.
  void load(LocalSystems& systems, Index lane, Index row, bool is_known, const NeighborIndex& index, Index cells) const;

 private:
  const KrigedRows* rows_;
  Units units_;
  /// For each bag, like the rows' own.
  std::vector<FloatMatrix> fits_;
  std::vector<Index> bag_of_row_;
  Matrix eta_;
  /// With times, each row's fold, counted from the latest.
  std::vector<std::uint8_t> ages_;
  std::array<std::vector<Index>, 2> halves_;
};

}  // namespace ridgepursuit
