#pragma once

#include <optional>

#include "data/row_source.hpp"

namespace ridgepursuit {

/// The rows that one bag fits, and those on which it compares sizes.
struct Fold {
  Block train;
  /// May be empty.
  Block held;
  /// Whether `held` directly follows `train`, and joins it once the size is chosen.
  bool refits = false;
  /// Whether the caller gave `held`, to choose the size of a single model.
  bool is_callers = false;

  Block final_rows() const { return train.slice(0, train.size + (refits ? held.size : 0)); }
};

/// Which of the shuffled rows each bag leaves out. The first bag leaves out the last rows, and each further
/// one a run that starts `stride` rows later, going round.
class Split {
 public:
  Split(Index rows, Index left_out, Index stride) : rows_(rows), left_out_(left_out), stride_(stride) {}

  /// All rows, with those that the bag leaves out last.
  std::vector<Index> order(Index bag) const;
  std::vector<Index> left_out_rows(Index bag) const;

  /// The bag's fold. Rows that must be put in another order are copied into `storage`. `validation`, if it
  /// has rows, takes the place of those left out.
  Fold fold(Index bag, Index bags, Block rows, Block validation, std::optional<RowSource>& storage,
            const Runner& runner) const;

 private:
  Index rows_;
  Index left_out_;
  Index stride_;
};

}  // namespace ridgepursuit
