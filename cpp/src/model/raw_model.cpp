#include "ridgepursuit/raw_model.hpp"

#include "base/require.hpp"
#include "model/block_functions.hpp"
#include "model/unknown_cells.hpp"
#include "ridgepursuit/options.hpp"

namespace ridgepursuit {
namespace {

void require_shapes(const Ensemble& data, InputMatrix x, Index out_rows, bool has_right_width) {
  require(x.cols == count(data.schema->columns), "X does not have the model's number of columns");
  require(out_rows == x.rows && has_right_width, "the output has the wrong shape");
}

/// Calls visit(first row, its inputs, runner) for blocks of the rows, which are encoded on the stack.
template <class Visit>
void for_encoded_blocks(const Ensemble& data, InputMatrix x, const Execution& execution, const Visit& visit) {
  const Index rows_that_fit = std::min(TermBlock::kRows, kMaxInputs / data.inputs());
  const Runner runner(execution);
  runner.for_blocks(x.rows, TermBlock::kRows, row_work(data), [&](Index begin, Index rows) {
    if (data.has_plain_schema && all_finite(x.slice(begin, rows)))
      return visit(begin, x.slice(begin, rows), runner);
    std::array<double, kMaxInputs> cells;
    for (Index first = begin; first < begin + rows; first += rows_that_fit) {
      const Index size = std::min(rows_that_fit, begin + rows - first);
      data.encoder().encode(x.slice(first, size),
                            OutputMatrix::column_major(cells.data(), size, data.inputs()));
      visit(first, InputMatrix::column_major(cells.data(), size, data.inputs()), runner);
    }
  });
}

void over_raw_rows(const Ensemble& data, BlockFunction function, InputMatrix x, OutputMatrix out,
                   Index columns, const Execution& execution) {
  require_shapes(data, x, out.rows, out.cols == columns);
  for_encoded_blocks(data, x, execution, [&](Index first, InputMatrix inputs, const Runner& runner) {
    function(data, inputs, out.slice(first, inputs.rows), runner);
  });
}

void gradient_by_column(const Ensemble& data, InputMatrix inputs, OutputMatrix out, const Runner& runner) {
  if (data.has_plain_schema) return gradient_block(data, inputs, out, runner);
  Matrix by_input(inputs.rows, data.outputs() * inputs.cols);
  gradient_block(data, inputs, output_view(by_input), runner);
  fill(out, 0);
  for (Index p = 0; p < by_input.cols(); ++p) {
    const Input& input = data.schema->inputs[p % inputs.cols];
    const Index column = p / inputs.cols * count(data.schema->columns) + input.column;
    for (Index i = 0; i < inputs.rows; ++i) {
      if (by_input(i, p) != 0)
        out(i, column) += by_input(i, p) * input_slope(input, inputs(i, p % inputs.cols));
    }
  }
}

/// Calls flag(row, cause), where the causes are the columns and then the terms.
template <class Flag>
void find_outside(const Ensemble& data, InputMatrix x, const Execution& execution, const Flag& flag) {
  const Schema& schema = *data.schema;
  for_encoded_blocks(data, x, execution, [&](Index first, InputMatrix inputs, const Runner&) {
    for (Index j = 0; j < inputs.cols; ++j) {
      const Input& input = schema.inputs[j];
      for (Index i = 0; i < inputs.rows; ++i) {
        const CellState state = cell_state(schema.columns[input.column], x(first + i, input.column), "X");
        const bool is_beyond = input.kind == InputKind::value && (inputs(i, j) < data.scaling.seen_low[j] ||
                                                                  inputs(i, j) > data.scaling.seen_high[j]);
        if (is_beyond || state == kUnseen || state == kNewlyMissing) flag(first + i, input.column);
      }
    }
    const auto flag_term = [&](Index i, Index term) { flag(first + i, x.cols + term); };
    find_outside_terms(data, inputs, std::cref(flag_term));
  });
}

}  // namespace

Index RawModel::n_columns() const { return count(model_.schema().columns); }

void RawModel::encode(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  require_shapes(model_.data(), x, out.rows, out.cols == model_.n_inputs());
  Runner(execution).for_blocks(x.rows, TermBlock::kRows, real(out.cols), [&](Index first, Index size) {
    model_.data().encoder().encode(x.slice(first, size), out.slice(first, size));
  });
}

void RawModel::predict(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  over_raw_rows(model_.data(), predict_block, x, out, model_.n_outputs(), execution);
}

void RawModel::predict_link(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  over_raw_rows(model_.data(), link_block, x, out, model_.n_outputs(), execution);
}

void RawModel::predict_terms(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  over_raw_rows(model_.data(), terms_block, x, out, model_.n_terms(), execution);
}

void RawModel::gradient(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  over_raw_rows(model_.data(), gradient_by_column, x, out, model_.n_outputs() * n_columns(), execution);
}

void RawModel::predict_std(InputMatrix x, OutputMatrix out, const Execution& execution) const {
  require_shapes(model_.data(), x, out.rows, out.cols == model_.n_outputs());
  const Execution alone{1, {}};
  Runner(execution).for_blocks(x.rows, deviation_rows(model_.data()), deviation_work(model_.data()),
                               [&](Index first, Index size) {
                                 Matrix inputs(size, model_.n_inputs());
                                 encode(x.slice(first, size), output_view(inputs), alone);
                                 model_.predict_std(matrix_view(inputs), out.slice(first, size), alone);
                                 widen_for_unknown_cells(model_, x.slice(first, size), matrix_view(inputs),
                                                         out.slice(first, size), alone);
                               });
}

void RawModel::outside(InputMatrix x, VectorView<std::uint8_t> out, const Execution& execution) const {
  require_shapes(model_.data(), x, out.size, true);
  for (Index i = 0; i < out.size; ++i) out[i] = 0;
  find_outside(model_.data(), x, execution, [&](Index i, Index) { out[i] = 1; });
}

void RawModel::outside_causes(InputMatrix x, MatrixView<std::uint8_t> out, const Execution& execution) const {
  require_shapes(model_.data(), x, out.rows, out.cols == n_columns() + model_.n_terms());
  fill(out, 0);
  find_outside(model_.data(), x, execution, [&](Index i, Index cause) { out(i, cause) = 1; });
}

}  // namespace ridgepursuit
