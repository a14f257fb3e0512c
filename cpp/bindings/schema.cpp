#include "ridgepursuit/schema.hpp"

#include "convert.hpp"

namespace ridgepursuit::binding {

void bind_schema(py::module_& module) {
  module.attr("UNSEEN_LEVEL") = kUnseenLevel;
  bind_enum<ColumnKind>(module, "ColumnKind", {"number", "time", "category", "unused"});
  bind_enum<InputKind>(module, "InputKind", {"value", "logarithm", "marker", "level", "effect"});
  bind_struct<Column>(module, "Column")
      .def_readwrite("name", &Column::name)
      .def_readwrite("kind", &Column::kind)
      .def_readwrite("levels", &Column::levels)
      .def_readwrite("missing_level", &Column::missing_level)
      .def_readwrite("gaps", &Column::gaps);
  bind_struct<Input>(module, "Input")
      .def_readwrite("name", &Input::name)
      .def_readwrite("column", &Input::column)
      .def_readwrite("kind", &Input::kind)
      .def_readwrite("index", &Input::index)
      .def_readwrite("fill", &Input::fill)
      .def_readwrite("unseen", &Input::unseen);
  bind_struct<Schema>(module, "Schema")
      .def_readwrite("columns", &Schema::columns)
      .def_readwrite("inputs", &Schema::inputs);
}

}  // namespace ridgepursuit::binding
