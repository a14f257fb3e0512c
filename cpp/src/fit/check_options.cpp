#include "fit/check_options.hpp"

#include <cmath>

#include "base/require.hpp"
#include "model/ensemble.hpp"
#include "objective/loss.hpp"

namespace ridgepursuit {
namespace {

bool is_positive(double value) { return value > 0 && std::isfinite(value); }

void check_ranges(const Options& o) {
  const std::string most = std::to_string(kMaxTerms);
  require(!o.n_terms || (*o.n_terms >= 0 && *o.n_terms <= kMaxTerms), "n_terms must be in [0, " + most + "]");
  require(o.max_terms >= 0 && o.max_terms <= kMaxTerms, "max_terms must be in [0, " + most + "]");
  require(!o.span || (*o.span > 0 && *o.span <= 1), "span must be in (0, 1]");
  require(o.quantile > 0 && o.quantile < 1, "quantile must be in (0, 1)");
  require(o.max_inputs >= 0, "directions must allow at least one column");
  require(o.projection_dim == 1 || o.projection_dim == 2, "projection_dim must be 1 or 2");
  require(o.n_bags >= 1 && o.n_bags <= 1000, "n_bags must be in [1, 1000]");
  require(is_positive(o.tau), "tau must be positive");
  require(o.target_loss >= 0, "target_loss must not be negative");
  require(o.ridgelet.order >= 0 && o.ridgelet.order <= kMaxRidgeletOrder,
          "order must be in [1, " + std::to_string(kMaxRidgeletOrder) + "]");
  require(o.ridgelet.penalty == 0 || is_positive(o.ridgelet.penalty), "penalty must not be negative");
  const std::vector<double>& dilations = o.ridgelet.dilations;
  require(std::all_of(dilations.begin(), dilations.end(), is_positive), "dilations must be positive");
  require(!o.ridgelet.dilations_are_range || (dilations.size() == 2 && dilations[0] <= dilations[1]),
          "a range of dilations must be (low, high)");
}

void check_labels(InputVector labels, const char* name, const Data& data) {
  if (labels.data == nullptr) return;
  require(labels.size == data.x.rows, std::string(name) + " must have one value for each row of X");
  for (Index i = 0; i < labels.size; ++i) {
    if (!std::isfinite(labels[i]) && (data.weights.data == nullptr || data.weights[i] > 0))
      require(false, std::string(name) + " contains NaN or infinity");
  }
}

void check_band(std::optional<double> epsilon, std::optional<double> w) {
  require(!epsilon || is_positive(*epsilon), "epsilon must be positive");
  require(!w || (*w >= 0 && *w <= 1), "w must be in [0, 1]");
}

void check_local(const Options& o, const LocalOptions& local, const Data& data) {
  check_band(local.epsilon, local.w);
  require(local.center.empty() || count(local.center) == data.x.cols,
          "center must have one value per column of X");
  if (data.columns.empty()) require_finite(InputVector{local.center.data(), count(local.center)}, "center");
  require(o.update == Update::pure || o.update == Update::relaxed,
          "a local fit needs update 'pure' or 'relaxed'");
  require(o.family != Family::ridgelet, "a local fit needs ridge 'smoother' or 'sigmoid'");
  require(o.n_bags == 1, "a local fit needs n_bags=1");
  if (!local.init) return;
  const Ensemble& init = local.init->data();
  require(count(init.schema->columns) == data.x.cols && init.outputs() == 1,
          "init must have the columns of X and one output");
  require(init.link == Loss(o.loss, o.quantile, 1).link(),
          "init's loss must have the same link as this loss");
  require(!init.neighbors && !init.kriging &&
              std::all_of(init.terms.begin(), init.terms.end(),
                          [](const Term& term) { return !term.band && term.dims() == 1; }),
          "init must be a global model with projection_dim=1");
}

}  // namespace

void check_data(const Data& data, const Options& options) {
  require(data.x.rows > 0 && data.x.cols > 0, "X is empty");
  require(data.x.cols <= kMaxInputs,
          "X has " + std::to_string(data.x.cols) + " columns; the limit is " + std::to_string(kMaxInputs));
  require(data.columns.empty() || count(data.columns) == data.x.cols,
          "columns must describe each column of X");
  require(data.y.cols >= 1 && data.y.cols <= kMaxOutputs, "y has " + std::to_string(data.y.cols) +
                                                              " outputs or classes; the limit is " +
                                                              std::to_string(kMaxOutputs));
  require(data.y.rows == data.x.rows, "X and y differ in length");
  require(data.y_val.rows == data.x_val.rows, "X_val and y_val differ in length");
  require(data.x_val.rows == 0 || (data.x_val.cols == data.x.cols && data.y_val.cols == data.y.cols),
          "X_val and y_val must have the columns of X and y");
  require_weights(data.weights, data.x.rows);
  require_weights(data.weights_val, data.x_val.rows, "sample_weight_val");
  check_labels(data.groups, "groups", data);
  check_labels(data.time, "time", data);
  if (data.columns.empty()) require_finite(data.x_val, "X_val");
  Loss(options.loss, options.quantile, data.y.cols).check(data.y_val, "y_val");
}

void check_options(const Options& options, const Data& data) {
  check_ranges(options);
  if (options.local) check_local(options, *options.local, data);
  if (options.neighbors) {
    check_band(options.neighbors->epsilon, options.neighbors->w);
    const bool krigs_classes = options.loss == LossKind::log_loss && !options.neighbors->w;
    require(!options.local && (data.y.cols == 1 || krigs_classes),
            "band neighbours need a global model of one response");
  }
  const bool is_joint = options.update == Update::joint;
  require(is_joint || data.y.cols == 1, "several responses or classes need update='joint'");
  require(!is_joint || !options.span,
          "a numeric span needs update 'pure', 'relaxed' or 'backfit': 'joint' fits splines");
  require(!is_joint || options.ridgelet.penalty == 0,
          "penalty needs update 'pure', 'relaxed' or 'backfit': 'joint' sets its own");
  if (options.projection_dim == 1) return;
  require(is_joint && options.family == Family::smoother,
          "projection_dim=2 needs update='joint' and free-form curves");
  require(data.x.cols >= 2 && options.max_inputs != 1,
          "projection_dim=2 needs directions with at least two inputs; X has " + std::to_string(data.x.cols) +
              " feature(s)");
}

}  // namespace ridgepursuit
