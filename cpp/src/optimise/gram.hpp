#pragma once

#include <array>
#include <cstdint>

#include "base/linalg.hpp"

namespace ridgepursuit {

/// Sums J'J over blocks of rows. After its dense parameters, a row of J is zero but for a few runs of four
/// spline coefficients, and only those are multiplied.
template <class Scalar>
class Gram {
 public:
  static constexpr Index kRows = 256;
  /// Writers may overrun a row of J by this many zeros.
  static constexpr Index kSlack = 8;

  /// One of the runs that every row has.
  struct Run {
    /// The parameters that it may cover.
    Index begin = 0;
    Index end = 0;
    /// Where it starts in each row, counted from `begin`.
    std::array<std::uint16_t, kRows> first{};
  };

  Gram(Index dense, Index size);

  /// Zeroes and returns the transposed Jacobian of a block: one column a row.
  MatrixOf<Scalar>& start_block(Index rows);
  void add_block(const std::vector<Run>& runs);
  /// Only the upper triangle counts, and rows beyond the last column are padding.
  const MatrixOf<Scalar>& sum() const { return sum_; }

 private:
  void add_run(const Run& run);

  Index dense_;
  Index rows_ = 0;
  MatrixOf<Scalar> jacobian_;
  MatrixOf<Scalar> sum_;
};

extern template class Gram<float>;
extern template class Gram<double>;

}  // namespace ridgepursuit
