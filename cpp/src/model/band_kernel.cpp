#include "model/band_kernel.hpp"

#include <array>
#include <cstring>

#include "base/thin_products.hpp"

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

}  // namespace ridgepursuit
