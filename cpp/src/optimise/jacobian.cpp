#include "optimise/jacobian.hpp"

#include "optimise/jacobian_writer.hpp"

namespace ridgepursuit {
namespace {

template <class Scalar>
Matrix sum_gram_in(const FitState& state, const Layout& layout, Block rows, const Matrix& offset,
                   const Runner& runner) {
  const Index passes = state.objective.mixes();
  // Few parts, since each has its own matrix to clear and to add.
  const Index least =
      std::max(rows.size / 8, rows.size < 8 * layout.size ? rows.size / 2 : 4 * layout.size + 512);
  const double work = real(passes * layout.size * (layout.dense + 40)) / 50 + real(rows.inputs());
  const auto parts = runner.map_parts(
      rows.size, std::max<Index>(std::min(least, rows.size / 2), 64), work, [&](Index first, Index size) {
        BlockValues values(state, rows, offset);
        JacobianWriter<Scalar> writer(state, layout);

        values.for_each_block(first, size, runner, [&](Block block) {
          const Matrix curvature = state.objective.curvature(block.y(), values.eta);
          for (Index pass = 0; pass < passes; ++pass)
            writer.add(values, block, state.objective.output_mix(curvature, block, pass));
        });
        return writer.gram().sum();
      });
  Matrix total = Matrix::Zero(layout.size, layout.size);
  for (const MatrixOf<Scalar>& part : parts) {
    for (Index j = 0; j < layout.size; ++j) {
      for (Index i = 0; i <= j; ++i) total(i, j) += part(i, j);
    }
  }
  mirror_upper(total);
  return total;
}

}  // namespace

Matrix sum_gram(const FitState& state, const Layout& layout, Block rows, const Matrix& offset,
                bool single_precision, const Runner& runner) {
  return (single_precision ? sum_gram_in<float> : sum_gram_in<double>)(state, layout, rows, offset, runner);
}

}  // namespace ridgepursuit
