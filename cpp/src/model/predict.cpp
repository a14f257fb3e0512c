#include "base/require.hpp"
#include "model/block_functions.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {
namespace {

void over_rows(const Ensemble& data, BlockFunction function, InputMatrix x, OutputMatrix out, Index columns,
               const Execution& execution) {
  require(x.cols == data.inputs(),
          "X does not have one column for each of the model's inputs; raw rows need the raw calls");
  require(out.rows == x.rows && out.cols == columns, "the output has the wrong shape");
  const Runner runner(execution);
  runner.for_blocks(x.rows, TermBlock::kRows, row_work(data), [&](Index first, Index size) {
    require_finite(x.slice(first, size), "X");
    function(data, x.slice(first, size), out.slice(first, size), runner);
  });
}

}  // namespace

void Model::predict(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  over_rows(*data_, predict_block, x, out, n_outputs(), execution);
}

double Model::row_work() const { return ridgepursuit::row_work(*data_); }

double Model::predict_row(const double* x) const {
  const Execution execution;
  const Runner runner(execution);
  std::array<double, kMaxOutputs> out;
  const auto row = InputMatrix::row_major(x, 1, n_inputs());
  require_finite(row, "X");
  predict_block(*data_, row, OutputMatrix::row_major(out.data(), 1, n_outputs()), runner);
  return out[0];
}

void Model::predict_link(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  over_rows(*data_, link_block, x, out, n_outputs(), execution);
}

void Model::predict_terms(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  over_rows(*data_, terms_block, x, out, n_terms(), execution);
}

void Model::gradient(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  over_rows(*data_, gradient_block, x, out, n_outputs() * n_inputs(), execution);
}

}  // namespace ridgepursuit
