#pragma once

#include "data/row_source.hpp"

namespace ridgepursuit {

/// Learns how columns become inputs from the raw rows that `order` lists, and throws if a cell is not one
/// that its column can hold. With `suggests_logarithms`, each skewed column's logarithm follows it as an
/// input. Effects are left empty.
Schema learn_schema(const RawRows& raw, const std::vector<Index>& order, std::vector<Column> columns,
                    bool suggests_logarithms, const DataPolicy& policy, const Runner& runner);

/// Once the rows are standardised: fills columns that had no gap by their means, and gives logarithms their
/// columns' units.
void finish_schema(Schema& schema, Scaling& scaling);

}  // namespace ridgepursuit
