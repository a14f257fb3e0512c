#include "data/input_layout.hpp"

namespace ridgepursuit {

InputLayout::InputLayout(const Schema& schema) {
  for (Index first = 0, end = 0; first < count(schema.inputs); first = end) {
    const Index column = schema.inputs[first].column;
    bool is_factor = true;
    for (; end < count(schema.inputs) && schema.inputs[end].column == column; ++end)
      is_factor =
          is_factor && schema.inputs[end].kind == InputKind::level && schema.inputs[end].index == end - first;
    const Index levels = count(schema.columns[column].levels);
    is_factor = is_factor && end - first == levels && levels > 1;
    const bool has_codes = is_factor || schema.inputs[first].kind == InputKind::effect;
    for (Index j = first; j < end; ++j) {
      column_of.push_back(column);
      number_of.push_back(is_factor ? -1 : count(stored));
      category_of.push_back(has_codes ? count(categories) : -1);
      if (!is_factor) stored.push_back(j);
    }
    if (has_codes) categories.push_back({column, first, end, levels, is_factor});
  }
}

}  // namespace ridgepursuit
