#pragma once

#include "model/encoding.hpp"
#include "model/imputer.hpp"

namespace ridgepursuit {

/// Turns raw rows into inputs, without allocating. It refers to the parts of a model.
struct Encoder {
  const Schema& schema;
  const Scaling& scaling;
  /// Without one, newly missing numbers keep their fills.
  const Imputer* imputer;

  /// Errors name `table`.
  void encode(InputMatrix x, OutputMatrix inputs, const char* table = "X") const;

  /// Whether an input of row i stands for a number that is newly missing.
  bool is_estimated(InputMatrix x, Index i, const Input& input) const {
    const Column& column = schema.columns[input.column];
    return std::isnan(x(i, input.column)) && column.gaps.empty() &&
           (input.kind == InputKind::value || input.kind == InputKind::logarithm);
  }
};

}  // namespace ridgepursuit
