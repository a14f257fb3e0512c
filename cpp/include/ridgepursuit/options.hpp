#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ridgepursuit/model.hpp"
#include "ridgepursuit/views.hpp"

namespace ridgepursuit {

/// The most inputs that a fit accepts: it factorises matrices of this size.
constexpr Index kMaxInputs = 4096;
constexpr Index kMaxOutputs = 256;
constexpr int kMaxTerms = 10000;
constexpr int kMaxRidgeletOrder = 2048;

enum class Family : std::uint8_t { smoother, sigmoid, ridgelet };
enum class Update : std::uint8_t { pure, relaxed, backfit, joint };
enum class LossKind : std::uint8_t { squared_error, huber, quantile, poisson, gamma, log_loss };

/// Which rows judged a model.
enum class HoldOut : std::uint8_t {
  none,
  /// Single rows.
  rows,
  /// Small clusters of rows that lie close together.
  neighbors,
  /// Rows that agree in several continuous columns, kept together.
  shared_values,
  groups,
  latest_rows,
  latest_groups,
  /// The caller's x_val.
  validation
};

/// The rows to fit. For log loss, y is one 0/1 column, or one such column per class.
struct Data {
  InputMatrix x;
  InputMatrix y;
  /// Relative weights; empty for equal ones.
  InputVector weights = {};
  /// Rows that choose the size in place of an internal hold-out; may be empty.
  InputMatrix x_val = {};
  InputMatrix y_val = {};
  InputVector weights_val = {};
  /// With one for each column, x and x_val are raw rows, and the fit learns a schema for them. Without, they
  /// are finite, and each column is an input.
  std::vector<Column> columns = {};
  /// A label for each row, or empty. Rows with the same one are held out together.
  InputVector groups = {};
  /// A time for each row, or empty. The latest rows, or groups, are held out.
  InputVector time = {};
};

struct RidgeletOptions {
  /// The mother function is this derivative of a Gaussian; 0 means ceil(d / 2), the least admissible.
  int order = 1;
  /// For inputs scaled to the unit cube: the allowed values, or the two ends of a range.
  /// Empty takes the limits from the data.
  std::vector<double> dilations;
  bool dilations_are_range = false;
  /// Pure, relaxed and backfitted coefficients of unit-norm atoms are divided by 1 + penalty.
  double penalty = 0;
};

/// Jones's band ratio as the criterion.
struct LocalOptions {
  /// A row like those of x; empty is the mean row.
  std::vector<double> center;
  /// The band's half-width in standard deviations; empty tunes it by held-out error near the centre.
  std::optional<double> epsilon = 0.25;
  /// The weight of rows outside the band; empty tunes it likewise.
  std::optional<double> w = 0.25;
  /// A global model to start from.
  std::optional<Model> init;
};

/// Correct a global model at each query by its residuals on the training rows that share the query's bands.
struct NeighborOptions {
  /// The bands' width in standard deviations; empty tunes it.
  std::optional<double> epsilon;
  /// Empty for band kriging. Otherwise the bands are hard, and this is the factor on a row's weight for each
  /// one that it misses.
  std::optional<double> w;
  /// Whether an automatically sized global model may stop at a few terms, if kriging gains more than further
  /// ones.
  bool may_stop_early = true;
};

struct Options {
  Family family = Family::smoother;
  Update update = Update::joint;
  LossKind loss = LossKind::squared_error;
  double quantile = 0.5;
  /// Empty sizes the model from the data.
  std::optional<int> n_terms;
  int max_terms = 50;
  /// The smoother's share of rows; empty chooses it by leave-one-out error.
  std::optional<double> span;
  /// The most columns that one term may use; 0 is all, 1 an additive model.
  int max_inputs = 0;
  int projection_dim = 1;
  int n_bags = 1;
  /// Step n searches until the error ratio improves by less than tau / n.
  double tau = 2e-3;
  /// Stop adding terms once the training loss is at most this.
  double target_loss = 0;
  std::uint64_t seed = 0;
  RidgeletOptions ridgelet;
  std::optional<LocalOptions> local;
  std::optional<NeighborOptions> neighbors;
};

}  // namespace ridgepursuit
