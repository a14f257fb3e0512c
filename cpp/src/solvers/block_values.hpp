#pragma once

#include "data/sample.hpp"
#include "solvers/expansion.hpp"

namespace ridgepursuit {

/// An expansion on one block of rows at a time. `offset` is added to it, and may be empty.
class BlockValues {
 public:
  static constexpr Index kRows = 256;

  BlockValues(const Expansion& expansion, Rows rows, const Matrix& offset);

  /// Calls visit(rows of the block) after evaluating each block of the given rows.
  template <class Visit>
  void for_each_block(Index first, Index size, const Runner& runner, const Visit& visit) {
    for (Index at = first; at < first + size; at += kRows) {
      runner.poll();
      visit(evaluate(at, std::min(kRows, first + size - at)));
    }
  }

  /// An atom's derivatives by c and by b.
  Matrix atom_derivatives(Index m) const;

  Index dims;
  Matrix directions, loadings;
  Matrix t, value, slope, eta;

 private:
  Rows evaluate(Index first, Index size);

  const Expansion* expansion_;
  Rows rows_;
  const Matrix* offset_;
};

}  // namespace ridgepursuit
