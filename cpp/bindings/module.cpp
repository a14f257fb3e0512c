#include <system_error>

#include "convert.hpp"
#include "ridgepursuit/bands.hpp"
#include "ridgepursuit/checks.hpp"
#include "ridgepursuit/smooth.hpp"

namespace ridgepursuit::binding {
namespace {

void translate_errors(std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (error) std::rethrow_exception(error);
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the signal's handler has set the error.
  } catch (const std::system_error& failure) {
    const py::object text = py::bytes(failure.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(PyExc_OSError, py::make_tuple(failure.code().value(), text).ptr());
  }
}

void bind_smoother(py::module_& module) {
  module.attr("DEFAULT_SPAN") = SmoothInput().span;
  module.def("smooth", [](const Doubles& x, const Doubles& y, const MaybeDoubles& weights,
                          std::optional<double> span, const Doubles& at, int threads) {
    const SmoothInput input{as_vector(x), as_vector(y), as_vector(weights), span};
    const InputVector points = as_vector(at);
    return filled<double>(points.size, 1, [&](OutputMatrix out) {
      smooth(input, points, out.column(0), interruptible(threads));
    });
  });
  module.def("leave_one_out_error", [](const Doubles& x, const Doubles& y, const MaybeDoubles& weights,
                                       std::optional<double> span, int threads) {
    const SmoothInput input{as_vector(x), as_vector(y), as_vector(weights), span};
    return without_gil([&] { return leave_one_out_error(input, interruptible(threads)); });
  });
}

py::tuple sum_bands(const Doubles& rows, const Doubles& residuals, const MaybeDoubles& weights,
                    const Doubles& queries, const Doubles& half_widths, int threads) {
  const BandInput input{as_matrix(rows), as_vector(residuals), as_vector(weights), as_matrix(queries),
                        as_vector(half_widths)};
  py::array_t<double> weight_sums({input.queries.rows, input.rows.cols + 1});
  const auto first =
      OutputMatrix::row_major(weight_sums.mutable_data(), input.queries.rows, input.rows.cols + 1);
  return py::make_tuple(weight_sums, filled<double>(first.rows, first.cols, [&](OutputMatrix second) {
                          band_sums(input, first, second, interruptible(threads));
                        }));
}

}  // namespace
}  // namespace ridgepursuit::binding

PYBIND11_MODULE(_core, module) {
  using namespace ridgepursuit::binding;
  py::register_local_exception_translator(translate_errors);
  module.def("default_threads", ridgepursuit::default_threads);
  module.def("require_weights", [](const Doubles& weights, ridgepursuit::Index rows, const char* name) {
    ridgepursuit::require_weights(as_vector(weights), rows, name);
  });
  module.def("band_sums", sum_bands);
  bind_smoother(module);
  bind_schema(module);
  bind_model(module);
  bind_fitting(module);
}
