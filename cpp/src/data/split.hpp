#pragma once

#include "data/row_source.hpp"
#include "data/units.hpp"

namespace ridgepursuit {

/// Rows to fit, and rows on which to judge that fit.
struct Fold {
  Block train;
  /// May be empty.
  Block held;
  /// The unit of each held row; empty if they are independent.
  std::vector<Index> held_units = {};
  /// Owns the rows, if they had to be put in another order.
  std::shared_ptr<const RowSource> storage = {};
};

/// A fold for each row. Units stay whole. With times, fold 0 is the latest; otherwise each fold has its share
/// of the weight and of every range of y.
class Split {
 public:
  /// The rows and the units outlive it. Each `round` of bags gets another split.
  Split(Block rows, const Units& units, Index folds, std::uint64_t seed, Index round, const Runner& runner);

  /// Fewer than were asked for if there are too few units.
  Index folds() const { return folds_; }
  const std::vector<std::uint8_t>& fold_of_row() const { return fold_of_row_; }
  std::vector<Index> held_rows(Index fold) const;
  Fold fold(Index fold, const Runner& runner) const;

 private:
  Block rows_;
  const Units* units_;
  std::vector<std::uint8_t> fold_of_row_;
  Index folds_;
};

/// The number of independent Gaussian rows that would judge a model as steadily as these do. Few units, rare
/// events, heavy tails and uneven weights all lower it.
double effective_rows(Block rows, const Units& units);

/// Folds that are runs of the shuffled rows, with fold 0 last.
std::vector<std::uint8_t> folds_by_position(Index rows, Index folds);

}  // namespace ridgepursuit
