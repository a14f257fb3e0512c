#include "ridgepursuit/model.hpp"

#include "convert.hpp"

namespace ridgepursuit::binding {
namespace {

using namespace py::literals;
using RowMethod = void (Model::*)(InputMatrix, OutputMatrix, const Execution&) const;

/// A method over rows, whose result has columns(model) columns.
template <class Columns>
auto over_rows(RowMethod method, Columns columns) {
  return [=](const Model& model, const Doubles& x, int threads) {
    const InputMatrix rows = as_matrix(x);
    return filled(rows.rows, std::invoke(columns, model),
                  [&](OutputMatrix out) { (model.*method)(rows, out, interruptible(threads)); });
  };
}

py::array_t<double> to_array(const std::vector<double>& values) {
  return py::array_t<double>(static_cast<Index>(values.size()), values.data());
}

py::dict describe(const Model& model) {
  const ModelInfo info = model.info();
  py::list terms;
  for (const TermInfo& term : info.terms) {
    terms.append(py::dict(
        "direction"_a = to_array(term.direction), "direction_error"_a = to_array(term.direction_error),
        "loadings"_a = to_array(term.loadings), "low"_a = to_array(term.low), "high"_a = to_array(term.high),
        "atom"_a = to_array(term.atom), "mean"_a = term.mean, "spread"_a = term.spread,
        "band_center"_a = term.band_center, "band_half_width"_a = term.band_half_width));
  }
  constexpr std::array kLinks{"identity", "log", "logit", "softmax"};
  return py::dict("link"_a = kLinks.at(static_cast<std::size_t>(info.link)),
                  "center"_a = to_array(info.center), "scale"_a = to_array(info.scale),
                  "seen_low"_a = to_array(info.seen_low), "seen_high"_a = to_array(info.seen_high),
                  "clip_low"_a = to_array(info.clip_low), "clip_high"_a = to_array(info.clip_high),
                  "importances"_a = to_array(info.importances), "baseline"_a = to_array(info.baseline),
                  "terms"_a = terms);
}

py::object describe_neighbors(const Model& model) {
  const std::optional<NeighborInfo> info = model.neighbor_info();
  if (!info) return py::none();
  return py::dict("directions"_a = to_array(info->directions), "half_widths"_a = to_array(info->half_widths),
                  "w"_a = info->w, "shrinkage"_a = info->shrinkage, "gain"_a = info->gain,
                  "pull"_a = info->pull, "rows"_a = info->rows);
}

}  // namespace

void bind_model(py::module_& module) {
  py::class_<Model>(module, "Model", py::module_local())
      .def("predict", over_rows(&Model::predict, &Model::n_outputs))
      .def("predict_link", over_rows(&Model::predict_link, &Model::n_outputs))
      .def("predict_std", over_rows(&Model::predict_std, &Model::n_outputs))
      .def("predict_terms", over_rows(&Model::predict_terms, &Model::n_terms))
      .def("gradient", over_rows(&Model::gradient,
                                 [](const Model& model) { return model.n_outputs() * model.n_inputs(); }))
      .def("curve",
           [](const Model& model, Index term, const Doubles& t) {
             const InputMatrix at = as_matrix(t);
             return filled(at.rows, 2, [&](OutputMatrix out) { model.curve(term, at, out); });
           })
      .def("info", describe)
      .def("truncated", &Model::truncated)
      .def("local_expansion", &Model::local_expansion)
      .def("without_neighbors", &Model::without_neighbors)
      .def("neighbor_info", describe_neighbors)
      .def("heaviest_rows",
           [](const Model& model, const Doubles& x, Index most) {
             py::dict shares;
             for (const Neighbor& neighbor : model.heaviest_rows(as_matrix(x), most))
               shares[py::int_(neighbor.row)] = neighbor.share;
             return shares;
           })
      .def("metadata", [](const Model& model) { return py::bytes(model.metadata()); })
      .def("with_metadata", &Model::with_metadata)
      .def("to_bytes", [](const Model& model) { return py::bytes(model.to_bytes()); })
      .def_static("from_bytes", &Model::from_bytes)
      .def("save", &Model::save)
      .def_static("load", &Model::load);
}

}  // namespace ridgepursuit::binding
