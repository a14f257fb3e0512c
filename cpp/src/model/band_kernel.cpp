#include "model/band_kernel.hpp"

#include <array>
#include <cstring>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/require.hpp"
#include "base/thin_products.hpp"
#include "ridgepursuit/bands.hpp"

namespace ridgepursuit {
namespace {

/// A tile of rows stays in the first-level cache while all queries pass over it.
constexpr Index kTileRows = 256;
/// A strip's counts stay in registers while its bands pass.
constexpr Index kStripRegisters = 8;
/// Neighbouring rows often miss equally many bands; separate sums keep their additions independent.
constexpr Index kCopies = 4;

// Compilers do not keep a plain loop's counts in registers, so this one uses their vector types.
constexpr Index kWidth = kRegister<float>;
using FloatLanes = float __attribute__((vector_size(kWidth * sizeof(float))));
using IntLanes = int __attribute__((vector_size(kWidth * sizeof(int))));

void count_misses(const float* strip, const float* query, const float* half_widths, Index bands,
                  int* misses) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): templates drop vector attributes.
  IntLanes counts[kStripRegisters] = {};
  for (Index b = 0; b < bands; ++b, strip += kTileRows) {
    for (Index r = 0; r < kStripRegisters; ++r) {
      FloatLanes values;
      std::memcpy(&values, strip + r * kWidth, sizeof values);
      const IntLanes distance = reinterpret_cast<IntLanes>(values - query[b]) & 0x7fffffff;
      counts[r] -= reinterpret_cast<FloatLanes>(distance) >= half_widths[b];
    }
  }
  for (Index r = 0; r < kStripRegisters; ++r) std::memcpy(misses + r * kWidth, &counts[r], sizeof(IntLanes));
}

}  // namespace

Payload sum_by_misses(const FloatMatrixRef& rows, const Eigen::Ref<const Payload>& payload,
                      const FloatMatrixRef& queries, const FloatVector& half_widths) {
  const Index bands = rows.cols();
  const FloatMatrix by_query = queries.transpose();
  Payload sums = Payload::Zero(4, kCopies * (bands + 1) * queries.rows());
  FloatMatrix tile = FloatMatrix::Zero(kTileRows, bands + 1);  // Never empty.
  Eigen::Matrix<double, 4, kTileRows> loads;
  std::array<int, kTileRows> misses{};
  for (Index first = 0; first < rows.rows(); first += kTileRows) {
    const Index size = std::min(kTileRows, rows.rows() - first);
    tile.topLeftCorner(size, bands) = rows.middleRows(first, size);
    loads.leftCols(size) = payload.middleCols(first, size);
    loads.rightCols(kTileRows - size).setZero();
    for (Index q = 0; q < queries.rows(); ++q) {
      for (Index i = 0; i < size; i += kStripRegisters * kWidth) {
        count_misses(tile.data() + i, by_query.data() + q * bands, half_widths.data(), bands, &misses[i]);
      }
      double* const own = sums.col(kCopies * (bands + 1) * q).data();
      for (Index i = 0; i < size; i += kCopies) {
        for (Index copy = 0; copy < kCopies; ++copy) {
          Eigen::Map<Eigen::Vector4d>(own + 4 * (kCopies * misses[i + copy] + copy)) += loads.col(i + copy);
        }
      }
    }
  }
  Payload total(4, sums.cols() / kCopies);
  for (Index k = 0; k < total.cols(); ++k)
    total.col(k) = sums.middleCols<kCopies>(kCopies * k).rowwise().sum();
  return total;
}

void band_sums(const BandInput& input, OutputMatrix weight_sums, OutputMatrix residual_sums,
               const Execution& execution) {
  const Runner runner(execution);
  const Index n = input.rows.rows;
  const Index bands = input.rows.cols;
  require(input.residuals.size == n, "there must be one residual per row");
  require(input.queries.cols == bands && input.half_widths.size == bands,
          "rows, queries and half_widths differ in bands");
  for (const OutputMatrix& out : {weight_sums, residual_sums}) {
    require(out.rows == input.queries.rows && out.cols == bands + 1, "an output has the wrong shape");
  }
  require_finite(input.queries, "queries");
  require_finite(input.residuals, "residuals");
  require_weights(input.weights, n);
  const auto single = [](InputMatrix values) -> FloatMatrix { return to_matrix(values).cast<float>(); };
  const FloatVector half_widths = single({input.half_widths.data, bands, 1, input.half_widths.stride, 1});

  FloatMatrix rows(n, bands);
  Payload payload(4, n);
  prefer_huge_pages(rows.data(), rows.size() * sizeof(float));
  runner.for_blocks(n, kTileRows, real(4 + bands), [&](Index first, Index size) {
    require_finite(input.rows.slice(first, size), "rows");
    rows.middleRows(first, size) = single(input.rows.slice(first, size));
    for (Index i = first; i < first + size; ++i) {
      const double weight = input.weights.data != nullptr ? input.weights[i] : 1;
      payload.col(i) << weight, weight * input.residuals[i], 0, 0;
    }
  });
  runner.for_blocks(input.queries.rows, 32, real(n), [&](Index first, Index size) {
    const Payload sums = sum_by_misses(rows, payload, single(input.queries.slice(first, size)), half_widths);
    for (Index k = 0; k < sums.cols(); ++k) {
      weight_sums(first + k / (bands + 1), k % (bands + 1)) = sums(0, k);
      residual_sums(first + k / (bands + 1), k % (bands + 1)) = sums(1, k);
    }
  });
}

}  // namespace ridgepursuit
