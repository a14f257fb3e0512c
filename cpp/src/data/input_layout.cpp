#include "data/input_layout.hpp"

namespace ridgepursuit {

InputLayout::InputLayout(const Schema& schema) {
  for (Index first = 0, end = 0; first < count(schema.inputs); first = end) {
    const Index column = schema.inputs[first].column;
    bool is_factor = true;
    bool has_effects = false;
    for (; end < count(schema.inputs) && schema.inputs[end].column == column; ++end) {
      const auto& input = schema.inputs[end];
      is_factor = is_factor && input.kind == InputKind::level && input.index == end - first;
      has_effects = has_effects || input.kind == InputKind::effect;
    }
    const Index levels = count(schema.columns[column].levels);
    is_factor = is_factor && end - first == levels && levels > 1;
    const bool has_codes = is_factor || has_effects;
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
