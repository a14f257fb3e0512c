#pragma once

#include "data/row_source.hpp"
#include "optimise/fit_state.hpp"

namespace ridgepursuit {

/// A state's terms on one block of rows at a time. `offset` is added to them, and may be empty.
class BlockValues {
 public:
  static constexpr Index kRows = 256;

  BlockValues(const FitState& state, Block rows, const Matrix& offset);

  /// Calls visit(rows of the block) after evaluating each block of the given rows.
  template <class Visit>
  void for_each_block(Index first, Index size, const Runner& runner, const Visit& visit) {
    for (Index at = first; at < first + size; at += kRows) {
      runner.poll();
      visit(evaluate(at, std::min(kRows, first + size - at)));
    }
  }

  /// Turns derivatives by each output into derivatives by each term's value.
  Matrix by_term(const Matrix& by_output) const;
  /// An atom's derivatives by c and by b.
  Matrix atom_derivatives(Index m) const;

  Index dims;
  Matrix directions, loadings;
  Matrix t, value, slope, eta;

 private:
  Block evaluate(Index first, Index size);

  const FitState* state_;
  Block rows_;
  const Matrix* offset_;
};

}  // namespace ridgepursuit
