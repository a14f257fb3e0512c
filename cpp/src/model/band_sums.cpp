#include "base/memory.hpp"
#include "base/require.hpp"
#include "model/band_kernel.hpp"
#include "ridgepursuit/bands.hpp"

namespace ridgepursuit {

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
  runner.for_blocks(n, 256, real(4 + bands), [&](Index first, Index size) {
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
