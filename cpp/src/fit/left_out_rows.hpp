#pragma once

#include <array>

#include "fit/bag.hpp"
#include "model/kriging.hpp"

namespace ridgepursuit {

/// Which rows a query may have as neighbours.
struct Visible {
  bool own_unit = false;
  /// -1 hides none.
  Index hidden_quarter = -1;
};

/// Training rows as queries. Each sees the fits of a bag that held it out, and none of the rows that a new
/// one would lack. The units are dealt into *quarters*, so that what is tuned without one can be judged on
/// it.
class LeftOutRows {
 public:
  static constexpr Index kQuarters = 4;

  /// The kriging, which has its rows, and the set outlive it.
  LeftOutRows(const Kriging& kriging, const std::vector<BagResult>& bags, const TrainingSet& set,
              const Policy& policy, const Runner& runner);

  const KrigedRows& rows() const { return *rows_; }
  /// The rows that can be queries, in random order.
  const std::vector<Index>& queries() const { return queries_; }
  /// With times, only the latest fold can: the bags of the others have seen their future.
  bool can_judge(Index row) const { return ages_.empty() || ages_[row] == 0; }
  Index quarter_of(Index row) const {
    // Two units fall into different halves.
    constexpr std::array<Index, kQuarters> kDealt{0, 2, 1, 3};
    return kDealt[unit_of(row) % kQuarters];
  }
  /// Whether one can judge, and some are left when any quarter is hidden.
  bool has_enough_queries() const;
  /// The link values of each row's bag, and their error on the kriged scale.
  const Matrix& link_values() const { return eta_; }
  double global_error(Index row) const;

  /// Whether units were found that may or may not come again. Given ones never do.
  bool may_know_units() const { return units_.kind == HoldOut::shared_values; }
  void load(LocalSystems& systems, Index lane, Index row, Visible visible, const NeighborIndex& index,
            Index cells) const;

 private:
  Index unit_of(Index row) const { return units_.of_row.empty() ? row : units_.of_row[row]; }

  const KrigedRows* rows_;
  Units units_;
  /// For each bag, like the rows' own.
  std::vector<FloatMatrix> fits_;
  std::vector<Index> bag_of_row_;
  Matrix eta_;
  /// With times, each row's fold, counted from the latest.
  std::vector<std::uint8_t> ages_;
  std::vector<Index> queries_;
};

}  // namespace ridgepursuit
