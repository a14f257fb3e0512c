#include "model/encoder.hpp"

#include <array>

namespace ridgepursuit {
namespace {

constexpr Index kEncodedRows = 64;

void estimate_row(const Encoder& encoder, InputMatrix x, Index i, OutputMatrix inputs) {
  std::array<Index, Imputer::kMostMissing> missing{};
  Index size = 0;
  for (Index j = 0; j < inputs.cols && size < Imputer::kMostMissing; ++j) {
    if (encoder.is_estimated(x, i, encoder.schema.inputs[j])) missing[size++] = j;
  }
  if (size > 0) encoder.imputer->estimate(encoder.scaling, {missing.data(), size}, inputs.row(i));
}

void encode_block(const Encoder& encoder, InputMatrix x, OutputMatrix inputs, const char* table) {
  std::array<CellState, kEncodedRows> states{};
  std::array<bool, kEncodedRows> lacks_cells{};
  for (Index j = 0, column = -1; j < inputs.cols; ++j) {
    const Input& input = encoder.schema.inputs[j];
    const InputVector cells = x.column(input.column);
    for (Index i = 0; input.column != column && i < x.rows; ++i) {
      states[i] = cell_state(encoder.schema.columns[input.column], cells[i], table);
      if (states[i] == kNewlyMissing) lacks_cells[i] = true;
    }
    column = input.column;
    for (Index i = 0; i < x.rows; ++i) inputs(i, j) = input_value(input, cells[i], states[i]);
  }
  for (Index i = 0; encoder.imputer != nullptr && i < x.rows; ++i) {
    if (lacks_cells[i]) estimate_row(encoder, x, i, inputs);
  }
}

}  // namespace

void Encoder::encode(InputMatrix x, OutputMatrix inputs, const char* table) const {
  for (Index first = 0; first < x.rows; first += kEncodedRows) {
    const Index size = std::min(kEncodedRows, x.rows - first);
    encode_block(*this, x.slice(first, size), inputs.slice(first, size), table);
  }
}

}  // namespace ridgepursuit
