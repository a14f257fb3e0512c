#include "convert.hpp"
#include "ridgepursuit/pursuit.hpp"

namespace ridgepursuit::binding {
namespace {

using namespace py::literals;

/// An enumerator by the name at its position.
template <class Enum>
Enum named(const py::handle& value, const char* parameter, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (value.equal(py::str(names[i]))) return static_cast<Enum>(i);
  }
  throw py::value_error(std::string("unknown ") + parameter);
}

/// Sets a field from its key, if that is present.
template <class Field>
void read(const py::dict& source, const char* key, Field& field) {
  if (source.contains(key)) field = source[key].cast<Field>();
}

Options as_options(const py::dict& source) {
  Options o;
  o.family = named<Family>(source["family"], "family", {"smoother", "sigmoid", "ridgelet"});
  o.update = named<Update>(source["update"], "update", {"pure", "relaxed", "backfit", "joint"});
  o.loss = named<LossKind>(source["loss"], "loss",
                           {"squared_error", "huber", "quantile", "poisson", "gamma", "log_loss"});
  read(source, "quantile", o.quantile);
  read(source, "n_terms", o.n_terms);
  read(source, "max_terms", o.max_terms);
  read(source, "span", o.span);
  read(source, "directions", o.max_inputs);
  read(source, "projection_dim", o.projection_dim);
  read(source, "n_bags", o.n_bags);
  read(source, "tau", o.tau);
  read(source, "target_loss", o.target_loss);
  read(source, "seed", o.seed);
  read(source, "order", o.ridgelet.order);
  read(source, "dilations", o.ridgelet.dilations);
  read(source, "dilations_are_range", o.ridgelet.dilations_are_range);
  read(source, "penalty", o.ridgelet.penalty);
  if (source.contains("center")) {
    LocalOptions& local = o.local.emplace();
    read(source, "center", local.center);
    read(source, "epsilon", local.epsilon);
    read(source, "w", local.w);
    read(source, "init", local.init);
  }
  if (source.contains("neighbors")) {
    const auto settings = source["neighbors"].cast<py::dict>();
    NeighborOptions& neighbors = o.neighbors.emplace();
    read(settings, "epsilon", neighbors.epsilon);
    read(settings, "w", neighbors.w);
  }
  return o;
}

py::dict as_dict(const Step& step) {
  return py::dict("bag"_a = step.bag, "n_terms"_a = step.n_terms, "train_loss"_a = step.train_loss,
                  "score"_a = step.score, "ratio"_a = step.ratio, "alpha"_a = step.alpha,
                  "beta"_a = step.beta, "band_rows"_a = step.band_rows);
}

py::dict as_dict(const Summary& summary) {
  py::list history;
  for (const Step& step : summary.history) history.append(as_dict(step));
  return py::dict(
      "history"_a = history, "held_out_loss"_a = summary.held_out_loss, "linear_loss"_a = summary.linear_loss,
      "constant_loss"_a = summary.constant_loss, "hit_max_terms"_a = summary.hit_max_terms,
      "hit_max_iterations"_a = summary.hit_max_iterations, "epsilon"_a = summary.epsilon, "w"_a = summary.w,
      "thin_bands"_a = summary.thin_bands, "thinnest_band"_a = summary.thinnest_band);
}

}  // namespace

void bind_fitting(py::module_& module) {
  module.attr("MAX_INPUTS") = kMaxInputs;
  module.attr("MAX_OUTPUTS") = kMaxOutputs;
  py::class_<Pursuit>(module, "Pursuit", py::module_local())
      .def(py::init([](const Doubles& x, const Doubles& y, const MaybeDoubles& weights,
                       const MaybeDoubles& x_val, const MaybeDoubles& y_val, const MaybeDoubles& weights_val,
                       const py::dict& settings, int threads) {
        const Data data{as_matrix(x),     as_matrix(y),     as_vector(weights),
                        as_matrix(x_val), as_matrix(y_val), as_vector(weights_val)};
        const Options options = as_options(settings);
        return without_gil([&] { return Pursuit(data, options, interruptible(threads)); });
      }))
      .def("finished", &Pursuit::finished)
      .def("step", [](Pursuit& pursuit) { return as_dict(without_gil([&] { return pursuit.step(); })); })
      .def("best_model", &Pursuit::best_model, py::call_guard<py::gil_scoped_release>())
      .def("summary", [](const Pursuit& pursuit) { return as_dict(pursuit.summary()); });
}

}  // namespace ridgepursuit::binding
