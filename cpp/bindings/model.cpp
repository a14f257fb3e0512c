#include "convert.hpp"
#include "ridgepursuit/raw_model.hpp"

namespace ridgepursuit::binding {
namespace {

using RowMethod = void (RawModel::*)(InputMatrix, OutputMatrix, const Execution&) const;
using Width = Index (*)(const Model&);

Index outputs(const Model& model) { return model.n_outputs(); }
Index columns(const Model& model) { return RawModel(model).n_columns(); }

/// A method over raw rows, whose result has width(model) columns.
auto over_rows(RowMethod method, Width width) {
  return [=](const Model& model, const Doubles& x, int threads) {
    const InputMatrix rows = as_matrix(x);
    return filled<double>(rows.rows, width(model), [&](OutputMatrix out) {
      (RawModel(model).*method)(rows, out, interruptible(threads));
    });
  };
}

/// The lows' columns, and then the highs'.
py::array_t<double> predict_interval(const Model& model, const Doubles& x, double coverage, int threads) {
  const InputMatrix rows = as_matrix(x);
  return filled<double>(rows.rows, 2 * outputs(model), [&](OutputMatrix out) {
    out.cols /= 2;
    OutputMatrix high = out;
    high.data += out.cols;
    RawModel(model).predict_interval(rows, coverage, out, high, interruptible(threads));
  });
}

py::array_t<std::uint8_t> outside(const Model& model, const Doubles& x, int threads) {
  const InputMatrix rows = as_matrix(x);
  return filled<std::uint8_t>(rows.rows, 1, [&](MatrixView<std::uint8_t> out) {
    RawModel(model).outside(rows, out.column(0), interruptible(threads));
  });
}

py::array_t<std::uint8_t> outside_causes(const Model& model, const Doubles& x) {
  const InputMatrix rows = as_matrix(x);
  return filled<std::uint8_t>(rows.rows, columns(model) + model.n_terms(), [&](MatrixView<std::uint8_t> out) {
    RawModel(model).outside_causes(rows, out);
  });
}

void bind_descriptions(py::module_& module) {
  bind_enum<Link>(module, "Link", {"identity", "log", "logit", "softmax"});
  py::class_<TermInfo>(module, "TermInfo", py::module_local())
      .def_readonly("direction", &TermInfo::direction)
      .def_readonly("direction_error", &TermInfo::direction_error)
      .def_readonly("loadings", &TermInfo::loadings)
      .def_readonly("low", &TermInfo::low)
      .def_readonly("high", &TermInfo::high)
      .def_readonly("atom", &TermInfo::atom)
      .def_readonly("mean", &TermInfo::mean)
      .def_readonly("spread", &TermInfo::spread)
      .def_readonly("band_center", &TermInfo::band_center)
      .def_readonly("band_half_width", &TermInfo::band_half_width);
  py::class_<ModelInfo>(module, "ModelInfo", py::module_local())
      .def_readonly("link", &ModelInfo::link)
      .def_readonly("center", &ModelInfo::center)
      .def_readonly("scale", &ModelInfo::scale)
      .def_readonly("seen_low", &ModelInfo::seen_low)
      .def_readonly("seen_high", &ModelInfo::seen_high)
      .def_readonly("clip_low", &ModelInfo::clip_low)
      .def_readonly("clip_high", &ModelInfo::clip_high)
      .def_readonly("importances", &ModelInfo::importances)
      .def_readonly("baseline", &ModelInfo::baseline)
      .def_readonly("terms", &ModelInfo::terms);
  py::class_<KernelInfo>(module, "KernelInfo", py::module_local())
      .def_readonly("is_product", &KernelInfo::is_product)
      .def_readonly("widths", &KernelInfo::widths)
      .def_readonly("power", &KernelInfo::power)
      .def_readonly("nugget", &KernelInfo::nugget)
      .def_readonly("trust", &KernelInfo::trust)
      .def_readonly("neighbors", &KernelInfo::neighbors);
  py::class_<WarpInfo>(module, "WarpInfo", py::module_local())
      .def_readonly("at", &WarpInfo::at)
      .def_readonly("values", &WarpInfo::values);
  py::class_<NeighborInfo>(module, "NeighborInfo", py::module_local())
      .def_readonly("is_kriged", &NeighborInfo::is_kriged)
      .def_readonly("warps", &NeighborInfo::warps)
      .def_readonly("kernels", &NeighborInfo::kernels)
      .def_readonly("stacking", &NeighborInfo::stacking)
      .def_readonly("shares", &NeighborInfo::shares)
      .def_readonly("directions", &NeighborInfo::directions)
      .def_readonly("half_widths", &NeighborInfo::half_widths)
      .def_readonly("w", &NeighborInfo::w)
      .def_readonly("shrinkage", &NeighborInfo::shrinkage)
      .def_readonly("gain", &NeighborInfo::gain)
      .def_readonly("pull", &NeighborInfo::pull)
      .def_readonly("rows", &NeighborInfo::rows);
  py::class_<Neighbor>(module, "Neighbor", py::module_local())
      .def_readonly("row", &Neighbor::row)
      .def_readonly("share", &Neighbor::share);
}

}  // namespace

void bind_model(py::module_& module) {
  bind_descriptions(module);
  py::class_<Model>(module, "Model", py::module_local())
      .def("encode", over_rows(&RawModel::encode, [](const Model& model) { return model.n_inputs(); }))
      .def("predict", over_rows(&RawModel::predict, outputs))
      .def("predict_link", over_rows(&RawModel::predict_link, outputs))
      .def("predict_std", over_rows(&RawModel::predict_std, outputs))
      .def("predict_terms",
           over_rows(&RawModel::predict_terms, [](const Model& model) { return model.n_terms(); }))
      .def("gradient",
           over_rows(&RawModel::gradient, [](const Model& model) { return outputs(model) * columns(model); }))
      .def("predict_interval", predict_interval)
      .def("outside", outside)
      .def("outside_causes", outside_causes)
      .def("curve",
           [](const Model& model, Index term, const Doubles& t) {
             const InputMatrix at = as_matrix(t);
             return filled<double>(at.rows, 2, [&](OutputMatrix out) { model.curve(term, at, out); });
           })
      .def("info", &Model::info)
      .def("schema", &Model::schema, py::return_value_policy::copy)
      .def("with_schema", &Model::with_schema)
      .def("with_classes", &Model::with_classes)
      .def("truncated", &Model::truncated)
      .def("local_expansion", &Model::local_expansion)
      .def("row_work", &Model::row_work)
      .def("without_neighbors", &Model::without_neighbors)
      .def("neighbor_info", &Model::neighbor_info)
      .def("heaviest_rows", [](const Model& model, const Doubles& inputs,
                               Index most) { return model.heaviest_rows(as_matrix(inputs), most); })
      .def("metadata", [](const Model& model) { return py::bytes(model.metadata()); })
      .def("with_metadata", &Model::with_metadata)
      .def("to_bytes", [](const Model& model) { return py::bytes(model.to_bytes()); })
      .def_static("from_bytes", &Model::from_bytes)
      .def("save", &Model::save)
      .def_static("load", &Model::load);
}

}  // namespace ridgepursuit::binding
