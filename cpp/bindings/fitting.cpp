#include "convert.hpp"
#include "ridgepursuit/pursuit.hpp"

namespace ridgepursuit::binding {
namespace {

void bind_options(py::module_& module) {
  bind_enum<Family>(module, "Family", {"smoother", "sigmoid", "ridgelet"});
  bind_enum<Update>(module, "Update", {"pure", "relaxed", "backfit", "joint"});
  bind_enum<LossKind>(module, "LossKind",
                      {"squared_error", "huber", "quantile", "poisson", "gamma", "log_loss"});
  bind_struct<RidgeletOptions>(module, "RidgeletOptions")
      .def_readwrite("order", &RidgeletOptions::order)
      .def_readwrite("dilations", &RidgeletOptions::dilations)
      .def_readwrite("dilations_are_range", &RidgeletOptions::dilations_are_range)
      .def_readwrite("penalty", &RidgeletOptions::penalty);
  bind_struct<LocalOptions>(module, "LocalOptions")
      .def_readwrite("center", &LocalOptions::center)
      .def_readwrite("epsilon", &LocalOptions::epsilon)
      .def_readwrite("w", &LocalOptions::w)
      .def_readwrite("init", &LocalOptions::init);
  bind_struct<NeighborOptions>(module, "NeighborOptions")
      .def_readwrite("epsilon", &NeighborOptions::epsilon)
      .def_readwrite("w", &NeighborOptions::w)
      .def_readwrite("may_stop_early", &NeighborOptions::may_stop_early);
  bind_struct<Options>(module, "Options")
      .def_readwrite("family", &Options::family)
      .def_readwrite("update", &Options::update)
      .def_readwrite("loss", &Options::loss)
      .def_readwrite("quantile", &Options::quantile)
      .def_readwrite("n_terms", &Options::n_terms)
      .def_readwrite("max_terms", &Options::max_terms)
      .def_readwrite("span", &Options::span)
      .def_readwrite("max_inputs", &Options::max_inputs)
      .def_readwrite("projection_dim", &Options::projection_dim)
      .def_readwrite("n_bags", &Options::n_bags)
      .def_readwrite("tau", &Options::tau)
      .def_readwrite("target_loss", &Options::target_loss)
      .def_readwrite("seed", &Options::seed)
      .def_readwrite("ridgelet", &Options::ridgelet)
      .def_readwrite("local", &Options::local)
      .def_readwrite("neighbors", &Options::neighbors);
}

void bind_progress(py::module_& module) {
  bind_enum<StepKind>(module, "StepKind", {"grow", "widen", "prune", "detail", "refit", "line", "thin"});
  bind_enum<StopReason>(module, "StopReason",
                        {"running", "n_terms", "max_terms", "target_loss", "exact_fit", "no_gain",
                         "too_few_rows", "constant_inputs"});
  bind_enum<HoldOut>(
      module, "HoldOut",
      {"none", "rows", "neighbors", "shared_values", "groups", "latest_rows", "latest_groups", "validation"});
  py::class_<Step>(module, "Step", py::module_local())
      .def_readonly("kind", &Step::kind)
      .def_readonly("bag", &Step::bag)
      .def_readonly("n_terms", &Step::n_terms)
      .def_readonly("train_loss", &Step::train_loss)
      .def_readonly("score", &Step::score)
      .def_readonly("ratio", &Step::ratio)
      .def_readonly("alpha", &Step::alpha)
      .def_readonly("beta", &Step::beta)
      .def_readonly("band_rows", &Step::band_rows);
  py::class_<Summary>(module, "Summary", py::module_local())
      .def_readonly("history", &Summary::history)
      .def_readonly("stop_reason", &Summary::stop_reason)
      .def_readonly("held_out_loss", &Summary::held_out_loss)
      .def_readonly("held_out_error", &Summary::held_out_error)
      .def_readonly("explained_error", &Summary::explained_error)
      .def_readonly("hold_out", &Summary::hold_out)
      .def_readonly("held_out_rows", &Summary::held_out_rows)
      .def_readonly("distinct_rows", &Summary::distinct_rows)
      .def_readonly("corrected_loss", &Summary::corrected_loss)
      .def_readonly("corrected_error", &Summary::corrected_error)
      .def_readonly("linear_loss", &Summary::linear_loss)
      .def_readonly("constant_loss", &Summary::constant_loss)
      .def_readonly("hit_max_terms", &Summary::hit_max_terms)
      .def_readonly("hit_max_iterations", &Summary::hit_max_iterations)
      .def_readonly("epsilon", &Summary::epsilon)
      .def_readonly("w", &Summary::w)
      .def_readonly("thin_bands", &Summary::thin_bands)
      .def_readonly("thinnest_band", &Summary::thinnest_band);
}

}  // namespace

void bind_fitting(py::module_& module) {
  module.attr("MAX_INPUTS") = kMaxInputs;
  module.attr("MAX_OUTPUTS") = kMaxOutputs;
  bind_options(module);
  bind_progress(module);
  py::class_<Pursuit>(module, "Pursuit", py::module_local())
      .def(py::init([](const Doubles& x, const Doubles& y, const MaybeDoubles& weights,
                       const MaybeDoubles& x_val, const MaybeDoubles& y_val, const MaybeDoubles& weights_val,
                       std::vector<Column> columns, const MaybeDoubles& groups, const MaybeDoubles& time,
                       const Options& options, int threads) {
        const Data data{as_matrix(x),       as_matrix(y),      as_vector(weights),
                        as_matrix(x_val),   as_matrix(y_val),  as_vector(weights_val),
                        std::move(columns), as_vector(groups), as_vector(time)};
        return without_gil([&] { return Pursuit(data, options, interruptible(threads)); });
      }))
      .def("finished", &Pursuit::finished)
      .def("step", [](Pursuit& pursuit) { return without_gil([&] { return pursuit.step(); }); })
      .def("best_model",
           [](const Pursuit& pursuit) { return without_gil([&] { return pursuit.best_model(); }); })
      .def("summary", &Pursuit::summary);
}

}  // namespace ridgepursuit::binding
