#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <optional>

#include "ridgepursuit/execution.hpp"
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

/// Threads, and a check for Ctrl-C that takes the GIL at most every 50 ms.
inline Execution interruptible(int threads) {
  using Clock = std::chrono::steady_clock;
  return {threads, [last = Clock::now()]() mutable {
            if (Clock::now() - last < std::chrono::milliseconds(50)) return false;
            last = Clock::now();
            const py::gil_scoped_acquire gil;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            return false;
          }};
}

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

/// A new matrix, which work(view) fills without the GIL.
template <class Work>
py::array_t<double> filled(Index rows, Index cols, const Work& work) {
  py::array_t<double> out({rows, cols});
  const auto view = OutputMatrix::row_major(out.mutable_data(), rows, cols);
  without_gil([&] { work(view); });
  return out;
}

void bind_model(py::module_& module);
void bind_fitting(py::module_& module);

}  // namespace ridgepursuit::binding
