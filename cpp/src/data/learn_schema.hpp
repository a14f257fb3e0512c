#pragma once

#include "data/row_source.hpp"

namespace ridgepursuit {

/// Learns how columns become inputs from the raw rows that `order` lists, and throws if a cell is not one
/// that its column can hold. With `suggests_logarithms`, each skewed column's logarithm follows it as an
/// input. Effects are left empty, and fills that are means unset.
Schema learn_schema(const RawRows& raw, const std::vector<Index>& order, std::vector<Column> columns,
                    bool suggests_logarithms, const DataPolicy& policy, const Runner& runner);

/// Sets the fills that are means: those of the columns that had no missing cell.
void set_mean_fills(Schema& schema, const Scaling& scaling);

}  // namespace ridgepursuit
