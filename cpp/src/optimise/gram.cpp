#include "optimise/gram.hpp"

#include "base/thin_products.hpp"

namespace ridgepursuit {
namespace {

/// Three vector registers: with four columns that makes twelve accumulators.
template <class Scalar>
constexpr Index kStrip = 3 * kRegister<Scalar>;

}  // namespace

template <class Scalar>
Gram<Scalar>::Gram(Index dense, Index size)
    : dense_(dense),
      jacobian_(ceil_div(size + kSlack, kStrip<Scalar>) * kStrip<Scalar>, kRows),
      sum_(MatrixOf<Scalar>::Zero(jacobian_.rows(), size)) {}

template <class Scalar>
MatrixOf<Scalar>& Gram<Scalar>::start_block(Index rows) {
  rows_ = rows;
  jacobian_.leftCols(rows).setZero();
  return jacobian_;
}

template <class Scalar>
void Gram<Scalar>::add_block(const std::vector<Run>& runs) {
  add_outer(sum_.topLeftCorner(dense_, dense_), jacobian_.topLeftCorner(dense_, rows_));
  for (const Run& run : runs) add_run(run);
}

template <class Scalar>
void Gram<Scalar>::add_run(const Run& run) {
  // Rows are grouped by where their run starts, so that a group's sums stay in registers.
  std::vector<int> ends(run.end - run.begin + 1, 0);
  for (Index i = 0; i < rows_; ++i) ++ends[run.first[i] + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::array<const Scalar*, kRows> grouped;
  for (Index i = 0; i < rows_; ++i) grouped[ends[run.first[i]]++] = jacobian_.col(i).data();

  using Strip = Eigen::Array<Scalar, kStrip<Scalar>, 1>;
  for (Index column = run.begin, begin = 0; begin < rows_; begin = ends[column++ - run.begin]) {
    const Index end = ends[column - run.begin];
    for (Index top = 0; begin < end && top < column + 4; top += kStrip<Scalar>) {
      const auto target = [&](Index k) { return Eigen::Map<Strip>(&sum_(top, column + k)); };
      Strip s0 = target(0);
      Strip s1 = target(1);
      Strip s2 = target(2);
      Strip s3 = target(3);
      for (Index i = begin; i < end; ++i) {
        const Strip values = Eigen::Map<const Strip>(grouped[i] + top);
        const Scalar* factors = grouped[i] + column;
        s0 += values * factors[0];
        s1 += values * factors[1];
        s2 += values * factors[2];
        s3 += values * factors[3];
      }
      target(0) = s0;
      target(1) = s1;
      target(2) = s2;
      target(3) = s3;
    }
  }
}

template class Gram<float>;
template class Gram<double>;

}  // namespace ridgepursuit
