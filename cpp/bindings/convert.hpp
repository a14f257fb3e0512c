#pragma once

#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "gil.hpp"
#include "ridgepursuit/views.hpp"

namespace ridgepursuit::binding {

namespace py = pybind11;

/// Any strides will do; NumPy copies only what is not aligned float64.
using Doubles = py::array_t<double, int{py::array::forcecast} | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;
using MaybeDoubles = std::optional<Doubles>;

inline Index stride(const py::array& array, int axis) { return array.strides(axis) / array.itemsize(); }

inline InputVector as_vector(const MaybeDoubles& array) {
  if (!array) return {};
  if (array->ndim() != 1) throw py::value_error("expected a one-dimensional array");
  return {array->data(), array->shape(0), stride(*array, 0)};
}

inline InputMatrix as_matrix(const MaybeDoubles& array) {
  if (!array) return {};
  if (array->ndim() != 2) throw py::value_error("expected a two-dimensional array");
  return {array->data(), array->shape(0), array->shape(1), stride(*array, 0), stride(*array, 1)};
}

/// A new matrix, which work(view) fills without the GIL.
template <class T, class Work>
py::array_t<T> filled(Index rows, Index cols, const Work& work) {
  py::array_t<T> out({rows, cols});
  const auto view = MatrixView<T>::row_major(out.mutable_data(), rows, cols);
  without_gil([&] { work(view); });
  return out;
}

/// `names` are those of the enumerators, in order.
template <class Enum>
void bind_enum(py::module_& module, const char* name, std::initializer_list<const char*> names) {
  py::native_enum<Enum> bound(module, name, "enum.Enum");
  int value = 0;
  for (const char* enumerator : names) bound.value(enumerator, static_cast<Enum>(value++));
  bound.finalize();
}

/// A struct that Python creates with the core's defaults.
template <class Struct>
py::class_<Struct> bind_struct(py::module_& module, const char* name) {
  return py::class_<Struct>(module, name, py::module_local()).def(py::init());
}

void bind_schema(py::module_& module);
void bind_model(py::module_& module);
void bind_fitting(py::module_& module);

}  // namespace ridgepursuit::binding
