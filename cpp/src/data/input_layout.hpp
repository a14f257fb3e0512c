#pragma once

#include "base/linalg.hpp"
#include "ridgepursuit/schema.hpp"

namespace ridgepursuit {

/// How rows hold their inputs: most as columns of numbers, and categories as columns of level codes.
struct InputLayout {
  /// A category whose inputs are [first, end). Its code is a level's index; then follow the codes of an
  /// unseen level and of a newly missing one.
  struct Category {
    Index column, first, end, levels;
    /// Whether each level is an input, and known only by its code. Otherwise the inputs are effects.
    bool is_factor;
  };

  explicit InputLayout(const Schema& schema);

  Index inputs() const { return count(column_of); }
  bool has_factors() const { return count(stored) < inputs(); }
  bool is_level(Index input) const {
    return category_of[input] >= 0 && categories[category_of[input]].is_factor;
  }

  /// The input in each column of numbers, and the category in each column of codes.
  std::vector<Index> stored;
  std::vector<Category> categories;
  /// By input: its column of the table, of numbers and of codes; -1 where it has none.
  std::vector<Index> column_of, number_of, category_of;
};

}  // namespace ridgepursuit
